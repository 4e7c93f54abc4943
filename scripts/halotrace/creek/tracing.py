"""Computing the invariants along each star's track, and those of its simulated siblings."""

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.creek.sample import DEVIATES, NAMES, SIBLINGS, Tracks
from halotrace.errors import DataError
from halotrace.orbits.compute import distances_at
from halotrace.orbits.frames import SKY, to_galactocentric, to_sky
from halotrace.orbits.galaxy import Galaxy
from halotrace.parallel import blocks
from halotrace.random import stream

SIBLING_SPEEDS_KMS = (4.0, 20.0)
"""From the velocity dispersion of a small cluster to that of a dwarf galaxy."""
_ORBITS_PER_BATCH = 100_000


def trace_stars(stars: pd.DataFrame, galaxy: Galaxy, *, seed: int) -> Tracks:
    """``stars`` has ``SKY``, ``distance_lo`` and ``distance_hi``."""
    if not set(SKY) <= set(stars.columns):
        raise DataError("The nets need positions and velocities. Set creek.recipe to 'creek'.")
    # The step's name decides the random numbers, so it stays as it was released.
    rng = stream(seed, "creek_twins")
    slowest, fastest = SIBLING_SPEEDS_KMS
    speeds = np.exp(rng.uniform(np.log(slowest), np.log(fastest), (len(stars), SIBLINGS)))
    states = to_galactocentric(stars[SKY].to_numpy(dtype=float), galaxy.frame)
    kicked = np.repeat(states[:, None], SIBLINGS, axis=1)
    kicked[..., 3:] += speeds[..., None] * rng.standard_normal((*speeds.shape, 3))
    siblings = _invariants(to_sky(kicked.reshape(-1, 6), galaxy.frame), galaxy)
    return Tracks(along_distance(stars, galaxy), siblings.reshape(len(stars), SIBLINGS, -1), speeds)


def along_distance(stars: pd.DataFrame, galaxy: Galaxy) -> Floats:
    """``Tracks.along``. A star without a distance error stays in one place."""
    sky = np.repeat(stars[SKY].to_numpy(dtype=float)[:, None], len(DEVIATES), axis=1)
    distances = distances_at(stars, DEVIATES)
    sky[..., 2] = np.where(np.isfinite(distances), distances, sky[..., 2])
    return _invariants(sky.reshape(-1, 6), galaxy).reshape(len(stars), len(DEVIATES), -1)


def _invariants(sky: Floats, galaxy: Galaxy) -> Floats:
    batches = blocks(len(sky), _ORBITS_PER_BATCH)
    return np.vstack([galaxy.describe(sky[rows])[NAMES].to_numpy(np.float32) for rows in batches])
