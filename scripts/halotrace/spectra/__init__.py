"""Spectra on a common wavelength grid, from the Gaia archive's formats and from arrays."""

from halotrace.spectra.collection import Spectra
from halotrace.spectra.read import iter_spectra, read_spectra

__all__ = ["Spectra", "iter_spectra", "read_spectra"]
