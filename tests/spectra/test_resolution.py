"""Bringing two instruments' spectra to one resolution."""

import numpy as np
import pytest

from halotrace.spectra.exposures import iter_prepared
from halotrace.spectra.preparation import Arm, smooth_to_resolution
from tests.support.survey import DEFAULTS

CENTRES = np.array([5010.0, 5500.0, 5990.0])


def lines_at(wavelength, resolution):
    """Unresolved lines with an equivalent width of 0.1 Angstrom."""
    sigma = CENTRES[:, None] / resolution / np.sqrt(8 * np.log(2))
    profiles = np.exp(-(((wavelength - CENTRES[:, None]) / sigma) ** 2) / 2) / sigma
    return 1 - 0.1 * profiles.sum(axis=0) / np.sqrt(2 * np.pi)


@pytest.mark.parametrize("spacing", [np.linspace, np.geomspace])
def test_smoothed_lines_are_those_of_the_coarser_instrument(spacing):
    wavelength = spacing(5000, 6000, 15_000)
    sharp = Arm(wavelength, lines_at(wavelength, 20_000), np.full(15_000, 0.01), 0.0)
    smooth = smooth_to_resolution(sharp, 20_000, 6000)
    np.testing.assert_allclose(smooth.flux, lines_at(wavelength, 6000), atol=2e-4)
    np.testing.assert_allclose(smooth.error, 0.01)


def test_a_masked_pixel_stays_masked_and_spoils_no_other():
    wavelength = np.linspace(5100, 5110, 200)
    flux, error = np.ones(200), np.full(200, 0.01)
    flux[50], flux[100], error[100] = np.nan, 1e9, np.inf
    smooth = smooth_to_resolution(Arm(wavelength, flux, error, 0.0), 20_000, 6000)
    assert np.flatnonzero(np.isnan(smooth.flux)).tolist() == [50, 100]
    np.testing.assert_allclose(np.delete(smooth.flux, [50, 100]), 1)


def test_arrays_without_errors_get_a_share_of_each_stars_flux(tmp_path):
    wavelength = np.arange(5000, 5020, 0.1)
    flux = np.outer([2.0, 300.0], np.ones(wavelength.size))
    np.savez(tmp_path / "stars.npz", source_id=["a", "b"], wavelength=wavelength, flux=flux)
    settings = DEFAULTS["preparation"] | {"grid": [[5001, 5019, 0.1]], "relative_error": 0.005}
    (spectra,) = iter_prepared([str(tmp_path / "stars.npz")], settings, None)
    np.testing.assert_allclose(spectra.flux_error / spectra.flux, 0.005, rtol=1e-4)
