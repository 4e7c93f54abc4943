"""Templates: where a species absorbs, and how strongly."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import find_peaks

from halotrace.arrays import Floats
from halotrace.errors import DataError
from halotrace.lines import (
    CALCIUM_TRIPLET,
    LIGHT_KMS,
    Atmosphere,
    calcium_triplet_flux,
    instrument_sigma,
    log_strength,
)

CONTROL = "Ca II"


@dataclass(frozen=True, eq=False)
class Template:
    """``depth`` maps vacuum wavelengths to absorption. ``strengths`` go with ``centres``."""

    species: str
    centres: Floats
    strengths: Floats
    depth: Callable[[Floats], Floats]

    def weights(self, wavelength: Floats, velocities: Floats) -> Floats:
        """Equation 11, as (velocities, pixels)."""
        shifted = self.depth((wavelength / (1 + velocities[:, None] / LIGHT_KMS)).ravel())
        shifted = shifted.reshape(len(velocities), -1)
        return np.asarray(shifted / shifted.sum(axis=1, keepdims=True))


def from_lines(
    element: str, lines: pd.DataFrame, grid: Floats, star: Atmosphere, resolution: float
) -> Template:
    """Weak lines with their LTE strengths in ``star``."""
    own = lines[(lines["element"] == element) & lines["wavelength"].between(grid.min(), grid.max())]
    _require_lines(element, len(own))
    centres = own["wavelength"].to_numpy()
    strengths = 10 ** log_strength(own, star)
    strengths = strengths / strengths.max()

    def depth(wavelength: Floats) -> Floats:
        total = np.zeros_like(wavelength)
        for centre, strength, sigma in zip(
            centres, strengths, instrument_sigma(centres, resolution), strict=True
        ):
            near = np.abs(wavelength - centre) < 6 * sigma
            total[near] += strength * np.exp(-(((wavelength[near] - centre) / sigma) ** 2) / 2)
        return total

    return Template(element, centres, strengths, depth)


def from_spectrum(element: str, wavelength: Floats, flux: Floats, grid: Floats) -> Template:
    """A normalised synthetic spectrum of the element alone, at the instrument's resolution."""
    absorbed = np.maximum(1 - flux, 0)
    peaks = find_peaks(absorbed, prominence=0.01 * absorbed.max())[0]
    peaks = peaks[(wavelength[peaks] > grid.min()) & (wavelength[peaks] < grid.max())]
    _require_lines(element, len(peaks))
    strengths = absorbed[peaks] / absorbed[peaks].max()
    return Template(
        element, wavelength[peaks], strengths, lambda at: np.interp(at, wavelength, absorbed, 0, 0)
    )


def control(grid: Floats, star: Atmosphere) -> Template | None:
    """The Ca II triplet with its wings, if the grid holds it."""
    centres = CALCIUM_TRIPLET["wavelength"].to_numpy()
    if not grid.min() < centres.min() < centres.max() < grid.max():
        return None

    def depth(wavelength: Floats) -> Floats:
        return np.asarray(1 - calcium_triplet_flux(wavelength, star))

    return Template(CONTROL, centres, depth(centres) / depth(centres).max(), depth)


def _require_lines(element: str, count: int) -> None:
    if not count:
        raise DataError(
            f"No line of {element} lies within the spectra's wavelengths. Give "
            "detection.line_list, or take it out of detection.elements."
        )
