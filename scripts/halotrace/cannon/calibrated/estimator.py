"""Labels from features, before any calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from halotrace.arrays import Bools, Floats
from halotrace.cannon.calibrated.compression import Compression, fit_compression
from halotrace.cannon.calibrated.feature_model import FREEDOM, LatentModel, Linearised, fit_latent
from halotrace.labels import describe_label

GROWTH = 0.7 * np.log(10)
"""A line's depth goes as exp(GROWTH [X/Fe]): a weak line's, a little saturated."""
LOWEST_DEX = -1.5

FARTHEST = 20.0
"""How far from the trend a rare star may be, in standard deviations of the training labels."""
CERTAIN_SIGMA = 5.0
"""From this significance on, it may be farther."""


@dataclass(frozen=True, eq=False)
class Scaling:
    """Labels with zero mean and unit variance. Abundance ratios first become line depths, in
    which spectra are nearly linear, so that a very rich star needs no extrapolated curve."""

    is_ratio: Bools
    origin: Floats
    pivots: Floats
    scales: Floats

    def to_points(self, labels: Floats) -> Floats:
        depths = np.exp(GROWTH * np.where(self.is_ratio, labels - self.origin, 0))
        return np.asarray((np.where(self.is_ratio, depths, labels) - self.pivots) / self.scales)

    def to_labels(self, points: Floats) -> tuple[Floats, Floats]:
        """The labels, and their slopes with respect to the points."""
        values = self.pivots + self.scales * points
        depths = np.maximum(values, np.exp(GROWTH * LOWEST_DEX))
        labels = np.where(self.is_ratio, self.origin + np.log(depths) / GROWTH, values)
        return labels, self.scales / np.where(self.is_ratio, GROWTH * depths, 1)

    def one_dex(self, points: Floats) -> Floats:
        """How far each ratio's point would move for a star one dex richer."""
        return np.asarray((points + self.pivots / self.scales) * np.expm1(GROWTH))


def fit_scaling(names: Sequence[str], labels: Floats) -> Scaling:
    is_ratio = np.array([describe_label(name).quantity == "abundance" for name in names])
    is_ratio &= np.ptp(labels, axis=0) < 6
    origin = np.median(labels, axis=0)
    values = Scaling(is_ratio, origin, 0 * origin, 1 + 0 * origin).to_points(labels)
    return Scaling(is_ratio, origin, values.mean(axis=0), values.std(axis=0))


class Estimate(NamedTuple):
    """In the scaled labels. ``covariance`` includes ``noise``, the part due to the flux errors.

    ``linear`` is the linear model's fit. ``sensitivity`` is the significance, per unit of a label,
    with which the spectrum would show that it is off the trend.
    """

    points: Floats
    linear: Floats
    covariance: Floats
    noise: Floats
    sensitivity: Floats
    misfit: Floats


@dataclass(frozen=True, eq=False)
class Estimator:
    """A linear and a quadratic model.

    A label leaves the prior when the spectrum exceeds the fit by its ``release_sigma``.
    """

    compression: Compression
    linear: LatentModel
    quadratic: LatentModel
    release_sigma: Floats

    def fit(self, features: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The quadratic model's fit, and the linear one's, which is also its start."""
        centre = np.zeros((len(features), 1, len(self.release_sigma)))
        linear = self.linear.fit(features, variance, centre)
        return self.quadratic.fit(features, variance, np.clip(linear, -4, 4)[:, None]), linear

    def estimate(self, features: Floats, variance: Floats) -> Estimate:
        points, linear = self.fit(features, variance)
        local = self.quadratic.linearise(features, variance, np.nan_to_num(points))
        covariance = np.linalg.inv(local.precision + local.prior_precision)
        freed = _release(local, covariance, self.release_sigma, features.shape[1])
        released = freed.shift.any(axis=1, keepdims=True)
        points = points + freed.shift
        noise = freed.covariance @ local.noise @ freed.covariance
        # A spectrum that the model fits badly is less certain, noise apart.
        doubt = (FREEDOM + freed.chi_square) / (FREEDOM + features.shape[1])
        return Estimate(
            points,
            np.where(released, points, linear),
            noise + (freed.covariance - noise) * doubt[:, None, None],
            noise,
            freed.sensitivity,
            (freed.chi_square + local.prior_chi_square) / features.shape[1],
        )


def fit_estimator(
    points: Floats, spectra: Floats, variance: Floats, correlation: Floats, release_sigma: Floats
) -> Estimator:
    compression, features = fit_compression(points, spectra, variance, correlation)
    models = (fit_latent(points, features, variance, compression.noise, order) for order in (1, 2))
    return Estimator(compression, next(models), next(models), release_sigma)


class _Freed(NamedTuple):
    shift: Floats
    covariance: Floats
    chi_square: Floats
    sensitivity: Floats


def _release(local: Linearised, covariance: Floats, sigma: Floats, features: int) -> _Freed:
    """Free up to three labels of each star from the prior, the most discrepant first.

    Each gets an offset that the spectrum sees and the prior does not. About the fit this is
    linear: ``response`` is how the labels follow an offset, and ``information`` its precision.
    """
    response = np.eye(len(sigma)) - covariance @ local.precision
    information = local.precision @ response
    slope = local.slope.copy()
    chi_square = local.chi_square.copy()
    covariance = covariance.copy()
    shift = np.zeros_like(slope)
    stars = np.arange(len(slope))
    sensitivity = np.sqrt(np.maximum(np.einsum("sll->sl", information), 0))
    for _ in range(3):
        precision = np.maximum(np.einsum("sll->sl", information[stars]), 1e-12)
        offset = slope[stars] / precision
        gains = offset * slope[stars] * (offset > 0)
        gains *= (offset < FARTHEST) | (gains > CERTAIN_SIGMA**2)
        label = np.argmax(gains / sigma**2, axis=1)
        gain = gains[np.arange(len(stars)), label]
        rare = gain > sigma[label] ** 2 * np.maximum(1, (chi_square[stars] - gain) / features)
        offset = offset[rare, label[rare]]
        precision = precision[rare, label[rare]]
        stars = stars[rare]
        label = label[rare]
        moves = response[stars, :, label]
        pulls = information[stars, :, label]
        shift[stars] += moves * offset[:, None]
        slope[stars] -= pulls * offset[:, None]
        chi_square[stars] = np.maximum(chi_square[stars] - gain[rare], 0)
        covariance[stars] += moves[:, :, None] * (moves / precision[:, None])[:, None]
        response[stars] -= moves[:, :, None] * (pulls / precision[:, None])[:, None]
        information[stars] -= pulls[:, :, None] * (pulls / precision[:, None])[:, None]
    return _Freed(shift, covariance, chi_square, sensitivity)
