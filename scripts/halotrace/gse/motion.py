"""Each star's velocity and its errors, as the population model takes them."""

import numpy as np
import pandas as pd
from astropy.coordinates import Galactocentric

from halotrace.arrays import Floats
from halotrace.errors import DataError
from halotrace.orbits.distances import estimate_distances
from halotrace.orbits.frames import SKY, to_galactocentric
from halotrace.orbits.galaxy import Galaxy

KMS_PER_MAS_YR_KPC = 4.74047
MAX_DISTANCE_ERROR = 0.5
MAX_RUWE = 1.4
VELOCITIES = ["Vr", "Vphi", "Vz"]
VELOCITY_ERRORS = ["e_radial", "e_azimuthal", "e_polar"]
SIGHT = ["sight_radial", "sight_azimuthal", "sight_polar"]
SOLAR_VELOCITY = ["sun_radial", "sun_azimuthal", "sun_polar"]
"""The line of sight and the Sun's velocity, along the spherical axes at the star."""


def phase_space(stars: pd.DataFrame, galaxy: Galaxy) -> pd.DataFrame:
    """The columns of an orbit table that ``measured_motion`` needs, without the cost of actions."""
    distances = estimate_distances(stars)
    stars = stars.assign(**distances)
    missing = [name for name in SKY if name not in stars]
    if missing:
        raise DataError(f"GSE is found by its motion. Add the columns {', '.join(missing)}.")
    sky = stars[SKY].dropna()
    # astropy gives an empty set of stars no velocities.
    states = to_galactocentric(sky.to_numpy(float), galaxy.frame) if len(sky) else np.empty((0, 6))
    table = distances.join(galaxy.instantaneous(states).set_axis(sky.index))
    return table.assign(flag_ruwe=stars.get("ruwe", 1) > MAX_RUWE)


def measured_motion(
    orbits: pd.DataFrame, astrometry: pd.DataFrame, frame: Galactocentric
) -> pd.DataFrame:
    """What the model needs of each star's motion; NaN where that is unknown or unreliable.

    The two tables have the same rows. The errors of the distance, the proper motions and the
    radial velocity, where they are given, are carried to the three spherical velocities.
    """
    sun = to_galactocentric(np.array([[0, 0, 1e-9, 0, 0, 0]]), frame)[0]
    position = orbits[["x", "y", "z"]].to_numpy()
    velocity = orbits[["vx", "vy", "Vz"]].to_numpy()
    sight = _unit(position - sun[:3])
    relative = velocity - sun[3:]
    across = relative - sight * np.sum(relative * sight, axis=1, keepdims=True)

    distance = orbits["distance"].to_numpy()
    distance_error = ((orbits["distance_hi"] - orbits["distance_lo"]) / 2 / distance).fillna(0)
    given = astrometry.reindex(columns=["pmra_error", "pmdec_error", "radial_velocity_error"])
    pmra_error, pmdec_error, sight_error = given.astype(float).fillna(0).to_numpy().T
    sky_variance = (KMS_PER_MAS_YR_KPC * distance) ** 2 * (pmra_error**2 + pmdec_error**2) / 2

    outward = _unit(position)
    ahead = _unit(np.cross([0, 0, 1], outward))
    axes = [outward, ahead, np.cross(outward, ahead)]
    motion = orbits[[*VELOCITIES, "v_lsr", "E"]].assign(
        speed=np.linalg.norm(velocity, axis=1), latitude=np.arcsin(outward[:, 2])
    )
    for name, axis in zip(VELOCITY_ERRORS, axes, strict=True):
        along_sight = np.sum(axis * sight, axis=1) ** 2
        motion[name] = np.sqrt(
            along_sight * sight_error**2
            + (1 - along_sight) * sky_variance
            + (np.sum(axis * across, axis=1) * distance_error.to_numpy()) ** 2
        )
    motion["v_tan"] = np.linalg.norm(across, axis=1)
    motion[SIGHT] = np.sum(np.array(axes) * sight, axis=2).T
    motion[SOLAR_VELOCITY] = (np.array(axes) @ sun[3:]).T
    reliable = (orbits["flag_ruwe"] == 0) & (distance_error <= MAX_DISTANCE_ERROR)
    return motion.where(reliable & motion.abs().lt(np.inf).all(axis=1), axis=0)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
