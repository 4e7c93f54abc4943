"""A wavelength grid of one or more ranges, and flux-conserving resampling onto it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from halotrace.arrays import Floats
from halotrace.pixels import usable_pixels

MIN_COVERAGE = 0.75
"""A new pixel is masked unless usable pixels cover this much of it."""


@dataclass(frozen=True)
class Grid:
    """``ranges`` holds the pixel centres of each evenly spaced stretch."""

    ranges: list[Floats]

    @classmethod
    def from_ranges(cls, ranges: Sequence[Sequence[float]]) -> "Grid":
        """From each stretch's first wavelength, last wavelength and step."""
        return cls([a + step * np.arange(int((b - a) / step + 1e-6) + 1) for a, b, step in ranges])

    @property
    def wavelength(self) -> Floats:
        return np.concatenate(self.ranges)


def resample(
    wavelength: Floats, flux: Floats, error: Floats, onto: Floats
) -> tuple[Floats, Floats]:
    """The mean flux density in each new pixel, and its error. Both grids must rise."""
    old, new = _edges(wavelength), _edges(onto)
    cuts = np.union1d(new, old[(old > new[0]) & (old < new[-1])])
    middle = (cuts[1:] + cuts[:-1]) / 2
    source, target = np.searchsorted(old, middle) - 1, np.searchsorted(new, middle) - 1
    # A pixel beside a gap in the wavelengths would otherwise be stretched across it.
    widths = np.diff(old)
    usable = usable_pixels(flux, error) & (widths < 3 * np.median(widths))
    kept = np.r_[usable, False][source]
    source, target = source[kept], target[kept]
    share = np.diff(cuts)[kept] / np.diff(new)[target]
    cover, total, variance = (
        np.bincount(target, values, len(onto))
        for values in (share, share * flux[source], (share * error[source]) ** 2)
    )
    covered = np.where(cover >= MIN_COVERAGE, cover, np.nan)
    return total / covered, np.sqrt(variance) / covered


def _edges(centres: Floats) -> Floats:
    ends = 1.5 * centres[[0, -1]] - 0.5 * centres[[1, -2]]
    return np.asarray(np.r_[ends[0], (centres[1:] + centres[:-1]) / 2, ends[1]])
