"""Renormalising spectra, and taking out gaps and spikes."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from halotrace.arrays import Bools, Floats
from halotrace.errors import DataError
from halotrace.parallel import blocks
from halotrace.pixels import usable_pixels
from halotrace.random import stream

COMPONENTS = 12
CLIP_SIGMA = 8.0
NOISY = 3.0
"""A pixel is trusted less once its error is this many times what the star's others suggest."""
USELESS = 10.0
"""From this many times on, it counts as missing."""
MIN_COVERAGE = 0.5
MAX_LAG = 6


class Cleaned(NamedTuple):
    """``spectra`` are deviations from the mean, scaled so that a star's ``variance`` fits every
    pixel. It is NaN for an unusable star. ``misfit`` is the mean square of what the principal
    components leave, over what is usual."""

    spectra: Floats
    variance: Floats
    misfit: Floats


@dataclass(frozen=True, eq=False)
class Cleaner:
    """The training set's median ``flux`` and relative ``error``, and then, in ``Cleaned``'s units,
    its ``centre``, leading ``components`` and residual ``scatter2``. ``correlation`` is the
    noise's, from lag 0. A ``flux`` of zero marks a pixel that hardly any training star covers."""

    flux: Floats
    error: Floats
    centre: Floats
    components: Floats
    scatter2: Floats
    correlation: Floats

    def clean(self, flux: Floats, flux_error: Floats) -> Cleaned:
        with np.errstate(all="ignore"):
            parts = [
                self._clean(flux[rows], flux_error[rows])
                for rows in blocks(len(flux), 32) or [slice(0)]
            ]
        return Cleaned(*map(np.concatenate, zip(*parts, strict=True)))

    def missing(self, flux: Floats, flux_error: Floats) -> Bools:
        """The pixels that the training spectra cover, but that these lack or barely measure."""
        with np.errstate(all="ignore"):
            usable = usable_pixels(flux, flux_error)
            some = slice(None, None, 1 + flux.shape[1] // 60)
            errors = np.where(usable[:, some], flux_error[:, some] / self.error[some], np.inf)
            limit = USELESS * np.median(errors, axis=1, keepdims=True).astype(np.float32)
            return np.asarray(~(usable & (flux_error < limit * self.error)) & (self.flux != 0))

    def _clean(self, flux: Floats, flux_error: Floats) -> Cleaned:
        flux = flux.astype(np.float32)
        error = flux_error.astype(np.float32) / self.error
        usable = usable_pixels(flux, error) & (self.flux != 0)
        error = np.where(usable, error, np.inf)
        flux = np.where(usable, flux, self.flux)
        noise = np.median(error[:, :: 1 + flux.shape[1] // 300], axis=1, keepdims=True)
        trust = np.minimum(1, NOISY * noise / error) ** 2
        # The level is linear in the flux, so noise cannot bias it as it does a median or envelope.
        level = ((trust * np.clip(flux, -10, 10)) @ self.flux / (trust @ self.flux**2))[:, None]
        deviation = (flux / level - self.flux) / self.error - self.centre
        variance = (noise / level) ** 2
        spread = np.sqrt(variance + self.scatter2)
        limit = CLIP_SIGMA * spread
        cleaned = trust * np.clip(deviation, -self._widest(limit), self._widest(limit))
        for _ in range(2):
            smooth = cleaned @ self.components.T @ self.components
            residual = trust * np.minimum(np.maximum(deviation - smooth, -limit), limit)
            cleaned = smooth + residual
        misfit = np.minimum((residual / spread) ** 2, 25).sum(axis=1) / trust.sum(axis=1)
        sound = (usable.mean(axis=1) > MIN_COVERAGE) & (level[:, 0] > 0) & np.isfinite(misfit)
        cleaned[~sound] = 0
        # Gaps carry no information, so they count as more noise.
        variance = variance / trust.mean(axis=1, keepdims=True)
        return Cleaned(cleaned, np.where(sound, variance[:, 0], np.nan).astype(float), misfit)

    def _widest(self, limit: Floats) -> Floats:
        """No real deviation is larger than the flux itself."""
        return np.asarray(limit + np.abs(self.flux).max() / self.error)


def fit_cleaner(flux: Floats, flux_error: Floats) -> Cleaner:
    """From up to a thousand of the training spectra for the medians, and from all for the rest."""
    some = slice(None, None, 1 + len(flux) // 1000)
    usable = usable_pixels(flux[some], flux_error[some])
    errors = np.ma.array(flux_error[some], mask=~usable)
    relative = np.ma.median(errors / np.ma.median(errors, axis=1)[:, None], axis=0).filled(1)
    median = np.ma.median(np.ma.array(flux[some], mask=~usable), axis=0).filled(0)
    median[usable.mean(axis=0) < 0.05] = 0
    if not 0.1 < np.median(median) < 3:
        raise DataError(
            f"The training spectra's median flux is {np.median(median):.3g}. Divide each spectrum "
            "and its errors by its continuum, or set cannon.estimator to 'plain'."
        )
    zeros = np.zeros(flux.shape[1], dtype=np.float32)
    wide = np.ones_like(zeros)
    cleaner = Cleaner(
        median.astype(np.float32), relative.astype(np.float32), zeros, zeros[None], wide, np.ones(1)
    )
    for _ in range(2):
        spectra, variance, _ = cleaner.clean(flux, flux_error)
        spectra = spectra[np.isfinite(variance)]
        variance = variance[np.isfinite(variance)]
        weight = star_weights(variance)
        shift = weight @ spectra
        spectra -= shift
        components = principal_components(
            spectra, weight, min(COMPONENTS, len(spectra) // 10, len(zeros) // 5)
        )
        residual = spectra - spectra @ components.T @ components
        scatter2 = np.maximum(weight @ residual**2 - np.float32(weight @ variance), 0)
        cleaner = replace(
            cleaner, centre=cleaner.centre + shift, components=components, scatter2=scatter2
        )
    return replace(cleaner, correlation=_autocorrelation(residual, variance))


def star_weights(variance: Floats) -> Floats:
    """Weights that sum to one and favour the better spectra, but only up to a point."""
    weight = 1 / (variance + np.median(variance))
    return np.asarray(weight / weight.sum(), dtype=np.float32)


def principal_components(spectra: Floats, weight: Floats, count: int) -> Floats:
    """(count, pixels), by subspace iteration.

    scikit-learn's ``randomized_svd`` is no faster, and its import would cost each job a second.
    """
    scaled = spectra * np.sqrt(weight).astype(spectra.dtype)[:, None]
    count = max(count, 1)
    start = stream(0, "components").standard_normal((len(scaled), count + 10), dtype=np.float32)
    basis = scaled.T @ start
    for _ in range(3):
        basis = np.linalg.qr(scaled.T @ (scaled @ basis))[0]
    components = (np.linalg.svd(scaled @ basis, full_matrices=False)[2] @ basis.T)[:count]
    # Rounding can flip a sign, and noise drawn for the features would then be other noise.
    return np.asarray(components * np.sign(np.sum(components**3, axis=1, keepdims=True)))


def _autocorrelation(residual: Floats, variance: Floats) -> Floats:
    """From the noisiest stars, whose residuals are mostly noise, up to where it dies away."""
    noisy = variance >= np.quantile(variance, 0.7)
    pulls = residual[noisy] / np.sqrt(variance[noisy, None])
    lags = range(min(MAX_LAG, pulls.shape[1]))
    products = np.array(
        [np.mean(pulls[:, lag:] * pulls[:, : pulls.shape[1] - lag]) for lag in lags]
    )
    found = products / products[0]
    return np.asarray(found * np.cumprod(found > 0.02))
