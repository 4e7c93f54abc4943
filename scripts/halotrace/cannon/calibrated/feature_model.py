"""A Cannon of the features, with a prior on the labels.

The features are rotated so that their noise and their residuals are both uncorrelated. They are
then pixels like any others, and so is the prior: each label, less its trend with the labels
before it, is a pixel whose flux is zero. So the plain Cannon's solver fits this model too.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from halotrace.arrays import Floats, Ints
from halotrace.cannon.calibrated.cleaning import star_weights
from halotrace.cannon.chi_square import HessianPlan, plan_hessian, squared_model
from halotrace.cannon.polynomial import complete_powers, evaluate
from halotrace.cannon.solver import find_minima

FREEDOM = 5.0
"""Of the Student distribution that takes weight from training stars with wrong labels."""
FLOOR = 0.1
"""Added to the residual variances, as a share of their median, because they are estimates."""
PRIOR_WEIGHT = 1.4
"""Estimated covariances make the features look more telling than they are. This offsets that."""
MAIN_LABELS = 3


class Linearised(NamedTuple):
    """At a fit: the features' chi-square, its slope and precision over the labels, the part of
    that precision's variance that is noise, and the prior's chi-square and precision."""

    chi_square: Floats
    slope: Floats
    precision: Floats
    noise: Floats
    prior_chi_square: Floats
    prior_precision: Floats


@dataclass(frozen=True, eq=False)
class LatentModel:
    """``theta`` is (terms, features + labels), and ``scatter2`` goes with its columns."""

    powers: Ints
    rotation: Floats
    theta: Floats
    scatter2: Floats

    def fit(self, features: Floats, variance: Floats, starts: Floats) -> Floats:
        """The most probable labels from ``starts``, (stars, starts, labels); NaN on failure."""
        flux, weight = self._pixels(features, variance)
        kernel, plan = self._tables
        coefficients = weight @ kernel
        coefficients[:, : len(self.theta)] -= 2 * (weight * flux) @ self.theta.T
        homogeneous = np.concatenate([np.ones((*starts.shape[:2], 1)), starts], axis=2)
        minima, values, _ = find_minima(plan, coefficients, homogeneous)
        best = minima[np.arange(len(values)), values.argmin(axis=1), 1:]
        return np.where(np.isfinite(values).any(axis=1, keepdims=True), best, np.nan)

    def linearise(self, features: Floats, variance: Floats, points: Floats) -> Linearised:
        flux, weight = self._pixels(features, variance)
        residual = flux - evaluate(self.powers, points) @ self.theta
        # Every model here is at most quadratic, so its slopes are linear in the labels.
        jacobian = np.column_stack([np.ones(len(points)), points]) @ self._slopes
        jacobian = jacobian.reshape(len(points), points.shape[1], len(self.scatter2))
        weighted = jacobian * weight[:, None]
        squares = weight * residual**2
        data = np.s_[..., : len(self.rotation)]
        prior = np.s_[..., len(self.rotation) :]
        return Linearised(
            squares[data].sum(axis=1),
            np.einsum("slp,sp->sl", weighted[data], residual[data]),
            weighted[data] @ jacobian[data].mT,
            weighted[data] @ weighted[data].mT * variance[:, None, None],
            squares[prior].sum(axis=1),
            weighted[prior] @ jacobian[prior].mT,
        )

    def _pixels(self, features: Floats, variance: Floats) -> tuple[Floats, Floats]:
        flux = np.zeros((len(features), len(self.scatter2)))
        flux[:, : len(self.rotation)] = features @ self.rotation
        is_feature = np.arange(flux.shape[1]) < len(self.rotation)
        return flux, 1 / (self.scatter2 + variance[:, None] * is_feature)

    @cached_property
    def _tables(self) -> tuple[Floats, HessianPlan]:
        return squared_model(self.theta, self.powers, np.float64).T, plan_hessian(self.powers)

    @cached_property
    def _slopes(self) -> Floats:
        unit = np.eye(self.powers.shape[1])
        corners = np.vstack([0 * unit[0], unit])
        slopes = (
            np.stack(
                [
                    (evaluate(self.powers, corners + step) - evaluate(self.powers, corners - step))
                    / 2
                    for step in unit
                ],
                axis=1,
            )
            @ self.theta
        )
        slopes[1:] -= slopes[0]
        return np.asarray(slopes.reshape(len(corners), -1))


def fit_latent(
    points: Floats, features: Floats, variance: Floats, noise: Floats, order: int
) -> LatentModel:
    """A model of ``order`` 1 or 2, for labels with zero mean and unit variance."""
    powers = complete_powers(points.shape[1], order)
    design = evaluate(powers, points)
    degree = powers.sum(axis=1)
    weight = star_weights(variance).astype(float)
    damping = np.diag(degree > 1) * 10 / len(points)
    start = np.linalg.solve(design.T * weight @ design + damping, design.T * weight @ features)
    residual = features - design @ start
    fitted = min(len(powers), len(points) / 4)
    trust = np.ones(len(points))
    for _ in range(3):
        covariance = (
            residual.T * (np.minimum(trust, 1) * weight) @ residual / (1 - fitted / len(points))
        )
        covariance += FLOOR * np.median(np.diag(covariance)) * np.eye(len(covariance))
        total, rotation = eigh(covariance, noise)
        scatter2 = np.maximum(
            total - weight @ variance, 0.05 * np.minimum(weight @ variance, total)
        )
        weights = 1 / (scatter2 + variance[:, None])
        misfit = np.sum((residual @ rotation) ** 2 * weights, axis=1)
        trust = np.minimum((FREEDOM + len(total)) / (FREEDOM + misfit), 1.5)
        theta, fitted = _regress(design, features @ rotation, weights * trust[:, None], degree)
        residual = features - design @ theta @ np.linalg.inv(rotation)
    influence = np.linalg.norm(start[degree == 1], axis=1)
    rows, spread2 = _fit_prior(powers, design, np.argsort(-influence))
    return LatentModel(
        powers, rotation, np.hstack([theta, rows]), np.r_[scatter2, spread2 / PRIOR_WEIGHT]
    )


def _regress(
    design: Floats, targets: Floats, weights: Floats, degree: Ints
) -> tuple[Floats, float]:
    """Ridge regression whose prior variances, one factor per feature times one per term, maximise
    the evidence (MacKay's updates). Also returns the mean number of terms that the data fix."""
    normal = np.stack([design.T * weight @ design for weight in weights.T])
    moments = (weights * targets).T @ design
    by_feature = targets.var(axis=0)
    by_term = np.choose(degree, [100, 0.3, 0.01])
    free = degree > 0
    for _ in range(6):
        prior = np.outer(by_feature, by_term)
        covariance = np.linalg.inv(normal + np.eye(len(degree)) / prior[:, None])
        theta = np.einsum("fij,fj->fi", covariance, moments)
        fixed = np.clip(1 - np.einsum("fii->fi", covariance) / prior, 1e-6, 1)
        by_feature = ((theta**2 / by_term) @ free + 0.5 * by_feature) / (fixed @ free + 0.5)
        updated = ((1 / by_feature) @ theta**2 + 0.2 * by_term) / (fixed.sum(axis=0) + 0.2)
        by_term = np.where(free, updated, by_term)
    return theta.T, float(fixed.sum(axis=1).mean())


def _fit_prior(powers: Ints, design: Floats, ranked: Ints) -> tuple[Floats, Floats]:
    """For each label in turn, the polynomial that is its departure from the trend, and that
    departure's variance. Trends are quadratic in the main labels and linear in the others."""
    degree = powers.sum(axis=1)
    rows = np.zeros((len(powers), len(ranked)))
    variances = np.zeros(len(ranked))
    for place, label in enumerate(ranked):
        earlier, main = (
            powers[:, ranked[:n]].sum(axis=1) for n in (place, min(place, MAIN_LABELS))
        )
        terms = (earlier == degree) & ((degree < 2) | (main == 2))
        (own,) = np.flatnonzero((degree == 1) & (powers[:, label] == 1))
        rows[own, place] = 1
        usual = np.ones(len(design), dtype=bool)
        for _ in range(2):
            rows[terms, place] = -np.linalg.lstsq(design[usual][:, terms], design[usual, own])[0]
            departure = design @ rows[:, place]
            variances[place] = np.sum(departure[usual] ** 2) / max(usual.sum() - terms.sum(), 1)
            usual = np.abs(departure) < 4 * np.sqrt(variances[place])
    return rows, variances
