"""The share of any set of stars that belongs to GSE, judged by their velocities."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.errors import DataError

POPULATIONS = ("gse", "halo", "thick_disc", "disc")
MAX_STARS = 4000
MIN_STARS = 10
_TILT_WIDTH = 2.0


def log_densities(centres: Any, dispersions: Any, velocities: Any, xp: ModuleType = np) -> Any:
    """(..., stars, populations), up to a constant. ``centres`` holds each lobe's Vr and Vphi."""
    lobe, rotation = centres[..., None, :, 0], centres[..., None, :, 1]
    radial, azimuthal, vertical = (dispersions[..., None, :, axis] for axis in range(3))
    v_r, v_phi, v_z = (velocities[:, axis, None] for axis in range(3))
    lobes = xp.logaddexp(-(((v_r - lobe) / radial) ** 2) / 2, -(((v_r + lobe) / radial) ** 2) / 2)
    rest = ((v_phi - rotation) / azimuthal) ** 2 + (v_z / vertical) ** 2
    return lobes - rest / 2 - xp.log(radial * azimuthal * vertical)


def dynamical_sample(stars: pd.DataFrame) -> pd.DataFrame:
    """The stars with sound orbits that took no part in training, each with a ``weight``.

    The reference members leave a hole in the kinematic box. Its other stars stand in for them.
    """
    sound = stars[stars["sound_orbit"]]
    free = sound[sound["role"] == ""]
    members, others = ((sound["in_box"] & (sound["role"] == role)).sum() for role in ("member", ""))
    if others < max(members / 4, MIN_STARS):
        raise DataError(f"the training set leaves only {others} stars in the kinematic box")
    stand_in = sound["in_box"].sum() / others * (sound["role"] == "")[~sound["in_box"]].mean()
    return free.assign(weight=np.where(free["in_box"], stand_in, 1.0))


@dataclass(frozen=True, eq=False)
class Mixture:
    """Posterior draws along the first axis, and ``POPULATIONS`` in their order.

    ``shares`` is (draws, bins, populations), for the bins of [Fe/H] whose upper ``edges`` are
    given. No star above the last edge is taken to be GSE's.
    """

    edges: Floats
    centres: Floats
    dispersions: Floats
    shares: Floats

    def overall_share(self, fe_h: Floats) -> Floats:
        """Draws of GSE's share of all stars, given their [Fe/H]."""
        counts = np.bincount(np.searchsorted(self.edges, fe_h), minlength=len(self.edges) + 1)
        return np.asarray(self.shares[..., 0] @ counts[:-1] / len(fe_h))

    def count_members(self, chosen: pd.DataFrame, rng: np.random.Generator) -> Floats:
        """Draws of the number of GSE stars among some rows of the dynamical sample.

        The choice may favour any population. So each one's share at a star's [Fe/H] is scaled by
        one free factor, and the factors are fitted to the chosen stars' velocities.
        """
        poor = chosen[chosen["Fe"] <= self.edges[-1]]
        used = poor.sample(MAX_STARS, random_state=rng) if len(poor) > MAX_STARS else poor
        prior = self.shares[:, np.searchsorted(self.edges, used["Fe"])].astype(np.float32)
        velocities = used[["Vr", "Vphi", "Vz"]].to_numpy(np.float32)
        density = log_densities(
            self.centres.astype(np.float32), self.dispersions.astype(np.float32), velocities
        )
        joint = prior * np.exp(density - density.max(axis=2, keepdims=True))
        tilt = _draw_tilts(joint, prior, used["weight"].to_numpy(np.float32), rng)
        drawn = rng.random(joint.shape[:2]) < _tilted(joint, tilt)[..., 0]
        return np.asarray(drawn.sum(axis=1) * len(poor) / max(len(used), 1))


def _tilted(shares: Floats, tilt: Floats) -> Floats:
    factors = np.exp(tilt).astype(np.float32)
    return np.asarray(shares * factors[:, None] / (shares @ factors[..., None]))


def _draw_tilts(joint: Floats, prior: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    """For each draw of the mixture, one of the log factors: Fisher scoring, then their scatter."""
    tilt = np.zeros((len(joint), len(POPULATIONS)))
    for _ in range(30):
        scores = _tilted(joint, tilt) - _tilted(prior, tilt)
        weighted = np.swapaxes(scores * weights[:, None], 1, 2)
        precision = weighted @ scores + np.eye(len(POPULATIONS)) / _TILT_WIDTH**2
        slope = weights @ scores - tilt / _TILT_WIDTH**2
        step = np.linalg.solve(precision, slope[..., None])[..., 0]
        tilt += 0.8 * np.clip(step, -1, 1)
        if np.quantile(np.sum(step * slope, axis=1), 0.95) < 0.02:
            break
    root = np.linalg.cholesky(np.linalg.inv(precision))
    return np.asarray(tilt + np.einsum("dij,dj->di", root, rng.standard_normal(tilt.shape)))


def estimate_purity(
    mixture: Mixture | None, chosen: pd.DataFrame, rng: np.random.Generator
) -> dict[str, float]:
    """The median and the 95% interval; NaN without a mixture, or for too few stars."""
    found = np.full(3, np.nan)
    if mixture and len(chosen) >= MIN_STARS:
        found[:] = np.percentile(mixture.count_members(chosen, rng) / len(chosen), [50, 2.5, 97.5])
    names = ("purity", "purity_lower", "purity_upper")
    return {"judged_stars": len(chosen), **dict(zip(names, found.tolist(), strict=True))}
