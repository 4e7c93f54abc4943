"""What out-of-fold fits say about the estimator: its blend, its errors and its usual misfit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from halotrace.arrays import Bools, Floats
from halotrace.cannon.calibrated.estimator import Estimate, Scaling
from halotrace.cannon.neighbours import mean_neighbour_distance, own_neighbour_distance

NEIGHBOURS = 10
DOMAIN_SHARE = 0.985

USUAL_SHARE = 0.99
MIN_STARS_PER_LEVEL = 500
LEAST_LEFT = 0.1
"""The reference labels' errors may explain all but this share of the model's error variance."""
_SLOPE_WIDTH = 0.2


@dataclass(frozen=True, eq=False)
class Domain:
    """Where the training stars' own fits lie in the stellar parameters.

    The prior draws a foreign star, such as a dwarf, to just outside the training set's edge. Its
    labels then look nearly ordinary, but hardly any training star's fit ends up there.

    ``whitening`` takes scaled labels to the parameters, with unit covariance.
    """

    whitening: Floats
    stars: Floats
    limit: float

    def holds(self, points: Floats) -> Bools:
        return mean_neighbour_distance(points @ self.whitening, self.stars, NEIGHBOURS) < self.limit


def fit_domain(points: Floats, parameters: Bools) -> Domain:
    """From out-of-fold fits. Without known ``parameters``, the first three labels serve."""
    axes = np.eye(len(parameters))[:, parameters if parameters.any() else slice(3)]
    chosen = points[np.isfinite(points).all(axis=1)] @ axes
    root = np.linalg.cholesky(np.linalg.inv(np.atleast_2d(np.cov(chosen.T))))
    stars = chosen @ root
    distances = own_neighbour_distance(stars, NEIGHBOURS)
    return Domain(axes @ root, stars, float(np.quantile(distances, DOMAIN_SHARE)))


class HeldOut(NamedTuple):
    """Out-of-fold estimates of all training stars, at these noise variances."""

    estimate: Estimate
    variance: Floats


@dataclass(frozen=True, eq=False)
class Calibration:
    """``blend`` is the linear model's share in each label.

    A label's variance beyond the noise is scaled by the exponential of ``log_factors`` times
    ``_covariates``: a value at each of the ``levels`` of log noise variance, and a slope in each
    stellar parameter. ``misfit_limits`` are the largest usual misfits at those levels.
    """

    blend: Floats
    levels: Floats
    log_factors: Floats
    misfit_limits: Floats
    domain: Domain

    def points(self, quadratic: Floats, linear: Floats) -> Floats:
        return _blended(quadratic, linear, self.blend)

    def covariance(self, estimate: Estimate, points: Floats, variance: Floats) -> Floats:
        root = np.exp(
            _covariates(self.levels, self.domain, points, variance) @ self.log_factors / 2
        )
        rest = estimate.covariance - estimate.noise
        return np.asarray(estimate.noise + rest * root[:, None] * root[..., None])

    def misfit_limit(self, variance: Floats) -> Floats:
        return np.asarray(np.interp(np.log(variance), self.levels, self.misfit_limits))


def calibrate(
    runs: Sequence[HeldOut], scaling: Scaling, labels: Floats, errors: Floats, parameters: Bools
) -> Calibration:
    """``runs`` are the stars as observed, then with more and more noise. ``errors`` are the
    reference labels' own, which the residuals include and the calibrated errors leave out."""
    first = runs[0].estimate
    blend = _fit_blend(first.linear - first.points, scaling.to_points(labels) - first.points)
    domain = fit_domain(_blended(first.points, first.linear, blend), parameters)
    parts = min(3, max(1, len(labels) // MIN_STARS_PER_LEVEL))
    groups = [(runs[0], rows) for rows in np.array_split(np.argsort(runs[0].variance), parts)]
    groups += [(run, np.arange(len(labels))) for run in runs[1:]]
    middles = [np.median(np.log(run.variance[rows])) for run, rows in groups]
    levels, distinct = np.unique(middles, return_index=True)
    limits = np.array(
        [np.nanquantile(run.estimate.misfit[rows], USUAL_SHARE) for run, rows in groups]
    )

    pooled = Estimate(*map(np.concatenate, zip(*(run.estimate for run in runs), strict=True)))
    points = _blended(pooled.points, pooled.linear, blend)
    fitted, slopes = scaling.to_labels(points)
    noise, whole = (np.einsum("sll->sl", c) * slopes**2 for c in (pooled.noise, pooled.covariance))
    squares = (fitted - np.tile(labels, (len(runs), 1))) ** 2
    rest = whole - noise
    design = _covariates(levels, domain, points, np.concatenate([run.variance for run in runs]))
    # Each star appears in every run, but tells of the slopes only once.
    prior = np.r_[
        np.full(len(levels), 0.1), np.full(domain.stars.shape[1], len(runs) / _SLOPE_WIDTH**2)
    ]
    ok = np.isfinite(points).all(axis=1)
    alone, beside = (
        _fit_factors(design[ok], squares[ok], known[ok], rest[ok], prior)
        for known in (noise, noise + np.tile(errors, (len(runs), 1)) ** 2)
    )
    beside[: len(levels)] = np.maximum(beside, alone + np.log(LEAST_LEFT))[: len(levels)]
    return Calibration(blend, levels, beside, limits[distinct], domain)


def _blended(quadratic: Floats, linear: Floats, blend: Floats) -> Floats:
    return np.asarray(quadratic + blend * (linear - quadratic))


def _fit_blend(gap: Floats, miss: Floats) -> Floats:
    """By least squares, except that with few stars it stays near one half."""
    steady = 20 * np.nanmean(gap**2, axis=0) + 1e-12
    best = (np.nansum(gap * miss, axis=0) + steady / 2) / (np.nansum(gap**2, axis=0) + steady)
    return np.asarray(np.clip(best, 0, 1))


def _covariates(levels: Floats, domain: Domain, points: Floats, variance: Floats) -> Floats:
    shares = [np.interp(np.log(variance), levels, unit) for unit in np.eye(len(levels))]
    return np.column_stack([*shares, np.clip(points @ domain.whitening, -2.5, 2.5)])


def _fit_factors(
    design: Floats, squares: Floats, known: Floats, rest: Floats, prior: Floats
) -> Floats:
    """Log factors on ``rest`` that give the pulls z a normal's mean of exp(-z^2/2) everywhere.

    Unlike a variance, that mean barely notices outliers, and it is steadier than a percentile.
    """
    # For a normal: that mean's slope with log variance, and the variance of one star's value.
    slope = 2**-2.5
    spread = 3**-0.5 - 0.5
    found = np.zeros((design.shape[1], squares.shape[1]))
    for _ in range(12):
        scaled = np.exp(design @ found) * rest
        excess = np.exp(-squares / (known + scaled) / 2) - 0.5**0.5
        gains = slope * scaled / (known + scaled)
        for label, gain in enumerate(gains.T):
            weighted = design.T * gain / spread
            score = weighted @ excess[:, label] + prior * found[:, label]
            step = np.linalg.solve(weighted * gain @ design + np.diag(prior), score)
            found[:, label] -= np.clip(step, -0.7, 0.7)
    return found
