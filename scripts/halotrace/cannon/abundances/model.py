"""The trained measurement of abundances, and what it gives for each star."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from halotrace.arrays import Bools, Floats, Ints
from halotrace.cannon.abundances.indices import Indexer, Indices
from halotrace.cannon.abundances.response import regressors
from halotrace.cannon.abundances.surface import Surface

MAX_ERROR = 0.3
"""In dex. A star with a larger error is flagged, since the element is not measured in it."""
USELESS_ERROR = 1.5
"""From this error on, a star is given the trend in place of a wild value."""
MIN_RESPONSE = 0.75
"""A star whose gaps leave it less than this share of an element's signal is flagged."""
LOST_DEX = 0.1
"""The error that the loss of all of an element's lines would add, if it were not flagged."""
LEAK = 0.07
"""The share of the metallicity's variance that reaches an index through the surface's misfit."""
NARROW_CURVATURE, BROAD_CURVATURE = 1.5, 0.3
"""An index grows as exp(curvature [X/Fe]). A weak line has 2.3, and a saturated one about 0."""
RESPONSE_DOUBT = 0.1
"""The relative uncertainty of a response beyond its fit's, since it varies from star to star."""
FLOOR_DEX = 0.008
"""The error from small differences between stars that no check of the lines can see."""


class Measurement(NamedTuple):
    """Each is (stars, abundances). ``least_error`` is the error that the star would have on the
    trend, and ``noise`` the part of it that the flux errors give."""

    value: Floats
    error: Floats
    least_error: Floats
    noise: Floats
    response: Floats
    trend: Floats

    @property
    def is_measured(self) -> Bools:
        """This does not depend on the value, so that a cut on it biases no mean."""
        return (self.response >= MIN_RESPONSE) & (self.least_error < MAX_ERROR)


@dataclass(frozen=True, eq=False)
class Strengths:
    """The log of each element's signal per dex, as a function of the stellar parameters.

    ``coefficients`` is (terms of the surface, elements), and ``limits`` bounds the result.
    """

    coefficients: Floats
    limits: Floats

    def log(self, terms: Floats) -> Floats:
        return np.asarray(np.clip(terms @ self.coefficients, self.limits[0], self.limits[1]))


@dataclass(frozen=True, eq=False)
class AbundanceModel:
    """``trend`` is (terms, abundances), and ``scatter`` is the reference labels' about it.

    ``share`` is the part of the training stars in which each abundance is measured, and is zero
    for one that is not measured at all. ``indexed`` lists the abundances that have a template.
    ``units``, ``gains``, ``gain_covariance`` and ``floor2`` have a row for each of those, as in
    ``Response``. So have ``is_broad``, which says that it has broad lines, and ``footprints``,
    the share of its signal at each pixel.
    """

    names: tuple[str, ...]
    parameter_names: tuple[str, ...]
    surface: Surface
    trend: Floats
    scatter: Floats
    indexed: Ints
    indexer: Indexer
    noise_factor: float
    strengths: Strengths
    units: Floats
    gains: Floats
    gain_covariance: Floats
    floor2: Floats
    is_broad: Bools
    share: Floats
    line_count: Ints
    footprints: Floats

    def measure(
        self, spectra: Floats, variance: Floats, parameters: Floats, missing: Bools | None = None
    ) -> Measurement:
        """From cleaned spectra, their noise variance, and their fitted stellar parameters.

        ``missing`` marks the pixels that were filled in, and so say nothing of any abundance.
        """
        surface = self.surface
        points = surface.scaled(parameters)
        terms = surface.terms(points)
        trend = terms @ self.trend
        zero_point2 = surface.leverage(terms)[:, None] * self.scatter**2
        error = np.sqrt(self.scatter**2 + zero_point2)
        result = Measurement(trend.copy(), error, error.copy(), 0 * error, 0 * error, trend)
        if not self.share.any():
            return result

        slopes = surface.slopes(points)
        log_strength = self.strengths.log(terms)
        variance = self.noise_factor * variance
        found = self.indexer.fit(spectra, variance, terms, slopes, surface.precision)
        found = found.times(self.units / np.exp(log_strength))
        leak2 = leak_variance(surface, found)
        # A wrong gain matters only for the part of an index that is not noise.
        index_noise = np.einsum("sii->si", found.covariance)[:, points.shape[1] :]
        signals = found.indices * found.indices**2 / (found.indices**2 + 4 * index_noise)
        lost = np.zeros_like(log_strength)
        if missing is not None:
            lost += missing.astype(np.float32) @ self.footprints.T

        for row, column in enumerate(self.indexed):
            if not self.share[column]:
                continue
            factors = modulators(surface, points, log_strength[:, row])
            weights = self._weights(row, factors)
            trend_slopes = slopes @ self.trend[:, column]
            both = np.hstack([trend_slopes, weights])
            noise2 = np.einsum("si,si->s", np.einsum("si,sij->sj", both, found.covariance), both)
            rest2 = leak2 + self.floor2[row] + FLOOR_DEX**2 + zero_point2[:, column]
            least = np.sqrt(noise2 + rest2 + (LOST_DEX * lost[:, row]) ** 2)

            index = np.sum(weights * found.indices, axis=1)
            curvature = BROAD_CURVATURE if self.is_broad[row] else NARROW_CURVATURE
            excess, slope = to_dex(index, least, curvature)
            terms_of_gains = regressors(signals, row, factors)
            doubt2 = np.sum(terms_of_gains @ self.gain_covariance[row] * terms_of_gains, axis=1)
            doubt2 += (RESPONSE_DOUBT * index) ** 2
            # The fit's own stellar parameters are free of the pull of an unusual abundance.
            own_trend = trend[:, column] + np.sum(trend_slopes * found.steps, axis=1)
            measured = Measurement(
                value=own_trend + excess,
                error=slope * np.sqrt(least**2 + doubt2),
                least_error=least,
                noise=np.sqrt(noise2),
                response=np.maximum(1 - lost[:, row], 0),
                trend=own_trend,
            )
            good = least < USELESS_ERROR
            for table, values in zip(result, measured, strict=True):
                table[good, column] = values[good]
        return result

    def _weights(self, row: int, factors: Floats) -> Floats:
        """Each star's factors on the indices, for the element of this ``row``."""
        gains, slopes = np.split(self.gains[row], [len(self.indexed)])
        weights = np.tile(gains, (len(factors), 1))
        weights[:, row] = np.maximum(gains[row] + factors @ slopes, gains[row] / 3)
        return weights


def leak_variance(surface: Surface, found: Indices) -> Floats:
    """The variance, in dex, that errors of the stellar parameters leave in each star's indices."""
    count = len(surface.scales)
    variances = np.einsum("sii->si", found.covariance)[:, :count] * surface.scales**2
    return np.asarray(LEAK * variances[:, surface.is_metallicity][:, :1].sum(axis=1))


def modulators(surface: Surface, points: Floats, log_strength: Floats) -> Floats:
    """What a gain may depend on: the main parameters, and the expected strength of the lines."""
    return np.column_stack([np.clip(points[:, surface.main], -2.5, 2.5), 2 * log_strength])


def to_dex(index: Floats, error: Floats, curvature: float) -> tuple[Floats, Floats]:
    """An excess in dex from a calibrated index, and its slope with that index.

    Bending the noise would bias a mean. So the noisier a star, the wider the range in which its
    index is left as it is: one sigma at an error of 0.1 dex, and three at 0.3 dex.
    """
    straight = np.clip(index, -10 * error**2, 10 * error**2)
    beyond = index - straight
    # Below a line of half its usual depth the curve goes on straight, and stays finite.
    bent = np.maximum(beyond, -0.5 / curvature)
    slope = 1 / (1 + curvature * bent)
    return straight + np.log1p(curvature * bent) / curvature + slope * (beyond - bent), slope
