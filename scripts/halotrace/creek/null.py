"""A smooth halo: the sample's own stars, with velocities that hold no structure."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from halotrace.arrays import Floats, Ints
from halotrace.creek.sample import standardised
from halotrace.creek.tracing import along_distance
from halotrace.orbits.frames import SKY, to_galactocentric, to_sky
from halotrace.orbits.quantities import Galaxy
from halotrace.random import stream

MIN_DISPERSION_KMS = 30.0
"""What is colder than this in any direction counts as structure."""
_STARS_PER_COMPONENT = 300
_MAX_COMPONENTS = 24
_MAX_FITTED = 30_000
_UNIT_KMS = 100.0
_ATTEMPTS = 50


@dataclass(frozen=True)
class _Velocities:
    """Each star's mixture: ``shares`` (stars, k), ``means`` (stars, k, 3), ``roots`` (k, 3, 3)."""

    shares: Floats
    means: Floats
    roots: Floats

    def draw(self, rows: Ints, rng: np.random.Generator) -> Floats:
        which = rng.multinomial(1, self.shares[rows]).argmax(axis=1)
        noise = np.einsum("sab,sb->sa", self.roots[which], rng.standard_normal((len(rows), 3)))
        return np.asarray(self.means[rows, which] + noise)


def draw_null(
    stars: pd.DataFrame,
    abundances: Floats,
    galaxy: Galaxy,
    *,
    count: int = 19,
    min_speed: float | None = None,
    seed: int = 0,
) -> Iterator[Floats]:
    """``Tracks.along`` for each of ``count`` catalogues.

    A star keeps its position, distance error and abundances, and so the survey's selection. Its
    velocity follows a smooth model of the velocities of stars in such places and with such
    abundances, and is drawn again until it is bound and passes the cut on speed.
    """
    rng = stream(seed, "creek_null")
    sky = stars[SKY].to_numpy(dtype=float)
    position, velocity = np.hsplit(to_galactocentric(sky, galaxy.frame), 2)
    axes = _spherical_axes(position)
    radius = np.linalg.norm(position, axis=1)
    given = np.column_stack([np.log(radius), np.abs(position[:, 2]) / radius, abundances])
    model = _fit(np.einsum("skc,sc->sk", axes, velocity), standardised(given), rng)
    for _ in range(count):
        states, waiting = np.hstack([position, velocity]), np.arange(len(sky))
        for _ in range(_ATTEMPTS):
            drawn = np.einsum("skc,sk->sc", axes[waiting], model.draw(waiting, rng))
            now = galaxy.instantaneous(np.hstack([position[waiting], drawn]))
            passes = ((now["E"] < 0) & (now["v_lsr"] > (min_speed or 0))).to_numpy()
            states[waiting[passes], 3:] = drawn[passes]
            if not (waiting := waiting[~passes]).size:
                break
        moved = pd.DataFrame(to_sky(states, galaxy.frame), stars.index, SKY)
        yield along_distance(moved.join(stars[["distance_lo", "distance_hi"]]), galaxy)


def _spherical_axes(position: Floats) -> Floats:
    """(stars, 3, 3): outward, prograde, and away from the plane."""
    outward = position / np.linalg.norm(position, axis=1, keepdims=True)
    forward = np.cross([0, 0, 1], outward)
    forward /= np.linalg.norm(forward, axis=1, keepdims=True)
    upward = np.cross(outward, forward) * np.where(position[:, 2:] < 0, -1, 1)
    return np.stack([outward, forward, upward], axis=1)


def _fit(velocity: Floats, given: Floats, rng: np.random.Generator) -> _Velocities:
    """A Gaussian mixture of both, as a distribution of ``velocity`` for each row of ``given``."""
    fitted = rng.permutation(np.hstack([velocity / _UNIT_KMS, given]))[:_MAX_FITTED]
    components = min(2 + len(fitted) // _STARS_PER_COMPONENT, _MAX_COMPONENTS)
    mixture = GaussianMixture(components, reg_covar=0.02, random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(fitted)
    log_shares, means, roots = [], [], []
    for weight, mean, spread in zip(
        mixture.weights_, mixture.means_, mixture.covariances_, strict=True
    ):
        slope = np.linalg.solve(spread[3:, 3:], spread[3:, :3])
        variances, turn = np.linalg.eigh(spread[:3, :3] - spread[:3, 3:] @ slope)
        roots.append(turn * np.maximum(np.sqrt(variances) * _UNIT_KMS, MIN_DISPERSION_KMS))
        means.append((mean[:3] + (given - mean[3:]) @ slope) * _UNIT_KMS)
        log_shares.append(
            np.log(weight) + multivariate_normal(mean[3:], spread[3:, 3:]).logpdf(given)
        )
    shares = softmax(np.transpose(log_shares), axis=1)
    return _Velocities(shares, np.stack(means, axis=1), np.array(roots))
