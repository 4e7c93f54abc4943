"""Each star's chance of belonging to a group, from its errors and the background around it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, gammaln

from halotrace.arrays import Floats, Ints
from halotrace.creek.significance import MIN_WIDTH_KMS, Excess, Scene
from halotrace.creek.space import VIEWS

_FREEDOM = 4.0
"""Of the Student's t distributions, whose tails allow for shapes that are not quite ellipsoids."""
_REACH = 8.0
"""A star further than this many widths from a group is no member."""
_COPIES = 8
_NEIGHBOURS = 24
_STEPS = 25
_SETTLED = 0.003
_UNMEASURED = 1e4


@dataclass(frozen=True)
class _Cloud:
    """A population's ``centre``, and its ``covariance`` without the errors of measurement."""

    centre: Floats
    covariance: Floats

    def log_density(self, values: Floats, errors: Floats) -> Floats:
        """``errors`` holds each star's covariance. Axes where a value is NaN drop out."""
        _, _, distance, axes = self._residuals(values, errors)
        log_volume = np.linalg.slogdet(self.covariance + errors)[1] / 2
        power = (_FREEDOM + axes) / 2
        norm = gammaln(power) - gammaln(_FREEDOM / 2) - axes / 2 * np.log(_FREEDOM * np.pi)
        return np.asarray(norm - log_volume - power * np.log1p(distance / _FREEDOM))

    def refitted(self, values: Floats, errors: Floats, weight: Floats, prior: Floats) -> "_Cloud":
        """One step of extreme deconvolution, drawn towards the covariance ``prior``."""
        inverse, pull, distance, axes = self._residuals(values, errors)
        robust = weight * (_FREEDOM + axes) / (_FREEDOM + distance)
        true = pull @ self.covariance
        shift = robust @ true / (robust.sum() + 1e-9)
        scatter = (true - shift).T * robust @ (true - shift)
        unresolved = self.covariance * weight.sum()
        unresolved -= self.covariance @ np.tensordot(weight, inverse, 1) @ self.covariance
        return _Cloud(self.centre + shift, (scatter + unresolved + 3 * prior) / (weight.sum() + 3))

    def _residuals(self, values: Floats, errors: Floats) -> tuple[Floats, Floats, Floats, Ints]:
        offsets = np.nan_to_num(values - self.centre)
        inverse = np.linalg.inv(self.covariance + errors)
        pull = np.einsum("sab,sb->sa", inverse, offsets)
        return inverse, pull, (pull * offsets).sum(axis=1), np.isfinite(values).sum(axis=1)


def _cloud_of(values: Floats, floor: Floats) -> _Cloud:
    measured = np.maximum(np.isfinite(values).sum(axis=0), 1)
    centre = np.nansum(values, axis=0) / measured
    offsets = np.nan_to_num(values - centre) / np.sqrt(measured)
    return _Cloud(centre, offsets.T @ offsets + floor)


def membership(scene: Scene, excess: Excess) -> Floats:
    """The probability for every star, from a mixture of the group and the smooth copies."""
    space = scene.space
    identity = np.eye(scene.points.shape[1])
    orbit = _cloud_of(scene.points[excess.rows], MIN_WIDTH_KMS**2 * identity)
    roundness = np.linalg.det(orbit.covariance) ** (1 / len(identity))
    orbit_prior = 0.5 * roundness * identity
    whitening = np.linalg.inv(np.linalg.cholesky(orbit.covariance + 0.1 * orbit_prior))
    whitened = (scene.points - orbit.centre) @ whitening.T
    near = np.flatnonzero(np.linalg.norm(whitened, axis=1) < _REACH)
    points = scene.points[near]
    axes = VIEWS[scene.view]
    errors = space.covariances[near][:, axes][:, :, axes]

    copies = (scene.copies[:, :_COPIES] - orbit.centre) @ whitening.T
    owners, log_volume = _surroundings(whitened[near], near, copies)
    log_volume -= np.linalg.slogdet(whitening)[1]

    chemistry = space.chemistry
    variances = np.where(np.isnan(chemistry), _UNMEASURED, space.chemistry_errors**2)
    blur = variances[..., None] * np.eye(chemistry.shape[1])
    field_prior = np.diag(scene.field_variance)
    own = _cloud_of(chemistry[excess.rows], 0.01 * field_prior)
    field = _cloud_of(chemistry, 0.01 * field_prior)

    probability = np.zeros(len(space))
    probability[excess.rows] = excess.purity
    for _ in range(_STEPS):
        weight = probability[near]
        # The background is made of the copies of those stars that are not members themselves.
        outsiders = np.where(owners >= 0, 1 - probability[owners], 0)
        log_field = np.log((outsiders.sum(axis=1) + 1) / copies.shape[1]) - log_volume
        orbit = orbit.refitted(points, errors, weight, orbit_prior)
        log_odds = np.log(weight.sum() + 1e-9) + orbit.log_density(points, errors) - log_field

        if chemistry.size:
            around = np.bincount(owners.ravel() + 1, (outsiders * weight[:, None]).ravel())[1:]
            rows = np.flatnonzero(around > 0.01)
            share = np.minimum(around[rows], 1)
            field = field.refitted(chemistry[rows], blur[rows], share, field_prior)
            own = own.refitted(chemistry[near], blur[near], weight, 0.05 * field_prior)
            log_odds += own.log_density(chemistry[near], blur[near])
            log_odds -= field.log_density(chemistry[near], blur[near])
        probability[:] = 0
        probability[near] = expit(log_odds)
        if np.abs(probability[near] - weight).sum() < _SETTLED * weight.sum():
            break
    return probability


def _surroundings(points: Floats, rows: Ints, copies: Floats) -> tuple[Ints, Floats]:
    """Whose copies lie nearest each point, -1 for its own, and the log of the volume they fill."""
    _, each, axes = copies.shape
    tree = KDTree(copies.reshape(-1, axes), 32, balanced_tree=False)
    distance, found = tree.query(points, _NEIGHBOURS)
    owners = np.asarray(found) // each
    log_ball = axes / 2 * np.log(np.pi) - gammaln(axes / 2 + 1)
    log_volume = log_ball + axes * np.log(np.asarray(distance)[:, -1] + 1e-9)
    return np.where(owners == rows[:, None], -1, owners), log_volume
