"""A wavelength grid of one or more ranges, and flux-conserving resampling onto it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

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
    """The mean flux density in each new pixel, and its error. Both grids must rise.

    Within an old pixel the flux follows the parabola that has its mean and its neighbours'. A flat
    pixel would conserve flux too, but would broaden lines by an amount that depends on the star's
    velocity, which a fit takes for rotation.
    """
    old, new = _edges(wavelength), _edges(onto)
    widths, cuts = np.diff(old), np.union1d(new, old[(old > new[0]) & (old < new[-1])])
    middle = (cuts[1:] + cuts[:-1]) / 2
    source, target = np.searchsorted(old, middle) - 1, np.searchsorted(new, middle) - 1
    # A pixel beside a gap in the wavelengths would otherwise be stretched across it.
    usable = np.r_[usable_pixels(flux, error) & (widths < 3 * np.median(widths)), False]
    kept = usable[source]
    source, target = source[kept], target[kept]
    low, high = (
        (ends[kept] - old[source]) / widths[source] - 0.5 for ends in (cuts[:-1], cuts[1:])
    )
    curved = usable[source - 1] & usable[source + 1]
    tilt, bend = curved * (low + high) / 4, curved * (low**2 + low * high + high**2 - 0.25) / 6
    share = np.diff(cuts)[kept] / np.diff(new)[target]
    weights = share * [bend - tilt, 1 - 2 * bend, bend + tilt]
    places = np.tile(target, 3), np.r_[source - curved, source, source + curved]
    matrix = csr_array((weights.ravel(), places), shape=(len(onto), len(flux)))
    cover = np.bincount(target, share, len(onto))
    covered = np.where(cover >= MIN_COVERAGE, cover, np.nan)
    return matrix @ flux / covered, np.sqrt(matrix.power(2) @ error**2) / covered


def _edges(centres: Floats) -> Floats:
    ends = 1.5 * centres[[0, -1]] - 0.5 * centres[[1, -2]]
    return np.asarray(np.r_[ends[0], (centres[1:] + centres[:-1]) / 2, ends[1]])
