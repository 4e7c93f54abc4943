"""Filling large gaps in a spectrum several times over, so that its errors grow with the gap.

The missing flux is drawn from what the training spectra's principal components allow, given the
pixels that are there. The scatter of the labels between these versions is then an error.
"""

from dataclasses import dataclass

import numpy as np

from halotrace.arrays import Bools, Floats
from halotrace.cannon.calibrated.cleaning import (
    MIN_COVERAGE,
    Cleaned,
    Cleaner,
    principal_components,
    star_weights,
)
from halotrace.random import stream

VERSIONS = 12
SMALL_GAP = 0.05
"""A spectrum that lacks less than this share of its pixels is filled once, by the cleaner."""
MAX_COMPONENTS = 40
WAVES = 12
CONTINUUM_ERROR = 0.05
"""The size of the continuum's error amid a wide gap."""
MISFIT_PIXELS = 6.0
"""What the components leave is alike over about this many pixels, and so tells that much less."""


@dataclass(frozen=True, eq=False)
class GapFiller:
    """In the cleaner's units, spectra are sums of ``shapes`` with unit normal coefficients, plus
    noise and a misfit whose variance is ``scatter2``."""

    shapes: Floats
    scatter2: Floats

    def versions(
        self, cleaner: Cleaner, flux: Floats, flux_error: Floats, missing: Bools
    ) -> tuple[Floats, Floats]:
        """The flux and errors of one spectrum, completed in ``VERSIONS`` ways."""
        there = ~missing & (cleaner.flux != 0)
        mean = cleaner.flux / cleaner.error + cleaner.centre
        values = (flux / cleaner.error)[there]
        level = values @ mean[there] / (mean[there] @ mean[there])
        noise = np.median((flux_error / cleaner.error)[there] / level)
        # The level is free, since a gap over a deep line misleads the estimate above.
        waves = _continuum_waves(missing) * mean
        shapes = np.vstack([self.shapes, mean, waves]).astype(float)
        variance = noise**2 * (2 * cleaner.correlation.sum() - 1) + MISFIT_PIXELS * self.scatter2
        weighted = shapes[:, there] / variance[there]
        precision = weighted @ shapes[:, there].T + np.eye(len(shapes))
        best = np.linalg.solve(precision, weighted @ (values / level - mean[there]))

        # Every star gets the same draws, in opposite pairs, so that they average to nothing.
        draws = stream(0, "gaps").standard_normal((VERSIONS // 2, len(shapes) + len(flux)))
        steps, misfit = np.hsplit(np.vstack([draws, -draws]), [len(shapes)])
        coefficients = np.linalg.solve(np.linalg.cholesky(precision).T, steps.T).T
        coefficients += best
        filled = mean + coefficients @ shapes + misfit * np.sqrt(noise**2 + self.scatter2)
        completed = np.where(missing, filled * level * cleaner.error, flux)
        completed -= coefficients[:, -len(waves) :] @ waves * level * cleaner.error
        errors = np.where(missing, noise * level * cleaner.error, flux_error)
        return completed, np.tile(errors, (VERSIONS, 1))


def _continuum_waves(missing: Bools) -> Floats:
    """Smooth errors of the continuum near a gap, where it was drawn through other pixels than in
    a whole spectrum. They are fitted and taken out."""
    place = np.linspace(0, WAVES - 1, len(missing))
    bumps = np.exp(-((place - np.arange(WAVES)[:, None]) ** 2) / 2)
    nearby = np.exp(-(((place - np.arange(WAVES)[:, None]) / 2) ** 2) / 2)
    return np.asarray(CONTINUUM_ERROR * (nearby @ missing / nearby.sum(axis=1))[:, None] * bumps)


def has_large_gaps(lost: Floats) -> Bools:
    """Which stars, having lost these shares of their pixels, need their gaps filled here."""
    return (lost >= SMALL_GAP) & (lost < 1 - MIN_COVERAGE)


def fit_gap_filler(cleaned: Cleaned) -> GapFiller:
    spectra, variance, _ = cleaned
    weight = star_weights(variance)
    count = min(MAX_COMPONENTS, len(spectra) // 5, spectra.shape[1] // 4)
    components = principal_components(spectra, weight, count)
    scores = spectra @ components.T
    left = weight @ (spectra - scores @ components) ** 2
    scatter2 = np.maximum(left - np.float32(weight @ variance), 0)
    return GapFiller(np.sqrt(weight @ scores**2)[:, None] * components, scatter2)
