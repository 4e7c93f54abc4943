"""Putting another instrument's spectra on one rest-frame grid, normalised."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft
from scipy.sparse import csr_array

from halotrace.arrays import Floats
from halotrace.lines import FWHM_PER_SIGMA, LIGHT_KMS
from halotrace.pixels import usable_pixels

MIN_COVERAGE = 0.75
"""A new pixel is masked unless usable pixels cover this much of it."""

MIN_PIXELS = 10
KERNEL_SIGMAS = 4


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


def smooth_continuum(flux: Floats, sigma_pixels: float) -> Floats:
    """A straight line fitted around each pixel with Gaussian weights; NaN where it is not positive.

    It is linear in the flux, so noise cannot bias it as it does an envelope. Unlike a running
    mean, it follows a slope to the ends of an arm.
    """
    known, count = np.isfinite(flux), len(flux)
    size = fft.next_fast_len(count + min(count, int(6 * sigma_pixels) + 1), real=True)
    lag = fft.fftfreq(size, sigma_pixels / size)
    kernels = fft.rfft(np.exp(-(lag**2) / 2) * lag ** np.arange(3)[:, None])
    weight, value = fft.rfft([known.astype(float), np.where(known, flux, 0)], size)
    w0, w1, w2, v0, v1 = fft.irfft(np.vstack([kernels * weight, kernels[:2] * value]), size)[
        :, :count
    ]
    with np.errstate(all="ignore"):
        level = (w2 * v0 - w1 * v1) / (w0 * w2 - w1**2)
    return np.where(known & (level > 0), level, np.nan)


@dataclass(frozen=True)
class Arm:
    """One run of pixels as observed (vacuum Angstrom), with the star's radial velocity (km/s)."""

    wavelength: Floats
    flux: Floats
    error: Floats
    velocity: float


def smooth_to_resolution(arm: Arm, resolution: float, target: float) -> Arm:
    """The arm as an instrument of the lower resolving power ``target`` would have seen it.

    Both instruments' profiles are taken to be Gaussian. Masked pixels stay masked.

    The errors are averaged, and not reduced. Smoothing spreads each pixel's noise over its
    neighbours but takes none out of a line, so smaller errors would promise too precise a label.
    """
    wavelength = arm.wavelength
    sigma = wavelength * np.sqrt(target**-2 - resolution**-2) / FWHM_PER_SIGMA
    usable = usable_pixels(arm.flux, arm.error)
    # The rows are summed with the same weights: one for the norm, the flux, and its variance.
    values = np.where(usable, [np.ones_like(wavelength), arm.flux, arm.error**2], 0)
    values *= np.gradient(wavelength)
    sums = values.copy()
    furthest = np.searchsorted(wavelength, wavelength + KERNEL_SIGMAS * sigma)
    for shift in range(1, np.max(furthest - np.arange(len(wavelength)))):
        apart = (wavelength[shift:] - wavelength[:-shift]) / sigma[shift:]
        weight = np.exp(-(apart**2) / 2)
        sums[:, shift:] += weight * values[:, :-shift]
        sums[:, :-shift] += weight * values[:, shift:]
    norm = np.where(usable, sums[0], np.nan)
    return replace(arm, flux=sums[1] / norm, error=np.sqrt(sums[2] / norm))


def prepare_star(
    arms: Iterable[Arm],
    grid: Grid,
    *,
    continuum: float | None,
    resolution: float | None = None,
    target_resolution: float | None = None,
) -> tuple[Floats, Floats]:
    """Flux and error on the grid, at rest, with NaN where no arm has data.

    Each arm is smoothed from its ``resolution`` to the ``target_resolution``, if that is lower,
    and divided by its own continuum, of Gaussian width ``continuum`` (Angstrom). Overlaps are
    averaged by inverse variance. An arm without a velocity is left out.
    """
    sums = [np.zeros((2, len(centres))) for centres in grid.ranges]
    for arm in arms:
        if not abs(arm.velocity) < LIGHT_KMS or len(arm.wavelength) < MIN_PIXELS:
            continue
        if resolution and target_resolution and target_resolution < resolution:
            arm = smooth_to_resolution(arm, resolution, target_resolution)
        rest = arm.wavelength * np.sqrt((LIGHT_KMS - arm.velocity) / (LIGHT_KMS + arm.velocity))
        for centres, total in zip(grid.ranges, sums, strict=True):
            if rest[0] < centres[-1] and rest[-1] > centres[0]:
                flux, error = resample(rest, arm.flux, arm.error, centres)
                if continuum:
                    level = smooth_continuum(flux, continuum / (centres[1] - centres[0]))
                    flux, error = flux / level, error / level
                total += np.nan_to_num([flux / error**2, 1 / error**2])
    weighted, weight = np.hstack(sums)
    weight[weight == 0] = np.nan
    return weighted / weight, weight**-0.5
