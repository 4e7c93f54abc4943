"""Everything that follows from a star's place in phase space."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from astropy.coordinates import Galactocentric

from halotrace.arrays import Floats
from halotrace.orbits.engines import get_engine
from halotrace.orbits.frames import milky_way, solar_frame, to_galactocentric
from halotrace.orbits.potential import MAX_RADIUS_KPC, Potential
from halotrace.orbits.tabulate import GalpyPotential, from_user, tabulate

# The values of flag_orbit.
MISSING = 1
UNBOUND = 2
UNRESOLVED = 4

UNITS = {
    **dict.fromkeys(["x", "y", "z", "R", "peri", "apo", "zmax"], "kpc"),
    **dict.fromkeys(["vx", "vy", "Vz", "Vr", "Vphi", "v_lsr"], "km/s"),
    **dict.fromkeys(["Lx", "Ly", "Lz", "Lperp", "Jr", "Jz"], "kpc km/s"),
    "E": "km2/s2",
}


@dataclass(frozen=True)
class Galaxy:
    """A potential seen from a solar frame. Orbits run for ``gyr``, or not at all for zero."""

    potential: Potential
    frame: Galactocentric
    engine: str
    gyr: float

    def describe(self, sky: Floats) -> pd.DataFrame:
        """A row for each row of ra, dec, distance, pmra, pmdec and radial velocity."""
        known = np.isfinite(sky).all(axis=1) & (np.abs(sky[:, 1]) <= 90)
        states = np.full(sky.shape, np.nan)
        if known.any():
            states[known] = to_galactocentric(sky[known], self.frame)
        with np.errstate(invalid="ignore", divide="ignore"):
            table = self.instantaneous(states)
        energy = table["E"].to_numpy()
        bound = energy < self.potential(np.array(MAX_RADIUS_KPC), np.array(0.0))
        engine = get_engine(self.engine, self.potential)
        actions = np.full((len(sky), 2), np.nan)
        extremes = np.full((len(sky), 3), np.nan)
        if bound.any():
            actions[bound] = engine.actions(states[bound])
            if self.gyr:
                extremes[bound] = engine.extremes(states[bound], self.gyr)
        jr, jz = actions.T
        peri, apo, zmax = extremes.T
        resolved = np.isfinite(actions).all(axis=1)
        if self.gyr:
            resolved &= np.isfinite(extremes).all(axis=1)
        flag = np.select([~known, energy >= 0, ~resolved], [MISSING, UNBOUND, UNRESOLVED], 0)
        ecc = (apo - peri) / (apo + peri)
        return table.assign(
            Jr=jr, Jz=jz, peri=peri, apo=apo, ecc=ecc, zmax=zmax, flag_orbit=flag.astype(np.int8)
        )

    def instantaneous(self, states: Floats) -> pd.DataFrame:
        """What needs neither actions nor an orbit, for rows of x, y, z, vx, vy and vz."""
        x, y, z, vx, vy, vz = states.T
        lx, ly, lz = np.cross(states[:, :3], states[:, 3:]).T
        radius = np.hypot(x, y)
        v_r = (x * vx + y * vy) / radius
        v_phi = lz / radius
        inside = np.hypot(radius, z) < MAX_RADIUS_KPC
        energy = np.where(inside, self.potential(radius, z), np.nan) + (vx**2 + vy**2 + vz**2) / 2
        lsr = self.potential.circular_speed(np.array([self.frame.galcen_distance.to_value("kpc")]))
        return pd.DataFrame(
            {
                "x": x,
                "y": y,
                "z": z,
                "R": radius,
                "vx": vx,
                "vy": vy,
                "Vr": v_r,
                "Vphi": v_phi,
                "Vz": vz,
                "v_lsr": np.sqrt(v_r**2 + (v_phi - lsr) ** 2 + vz**2),
                "E": energy,
                "Lx": lx,
                "Ly": ly,
                "Lz": lz,
                "Lperp": np.hypot(lx, ly),
                "circularity": np.clip(lz / self.potential.circular_momentum(energy), -1, 1),
            }
        )


def galaxy_model(
    potential: str | GalpyPotential,
    frame: Galactocentric | None = None,
    engine: str = "galpy",
    gyr: float = 10.0,
) -> Galaxy:
    """A packaged potential or one of galpy's, in its own solar frame unless ``frame`` is given."""
    if isinstance(potential, str):
        table = tabulate(potential)
        model = milky_way(potential)
    else:
        table, model = from_user(potential)
    return Galaxy(table, solar_frame(**model.sun) if frame is None else frame, engine, gyr)


def galaxy_of_settings(settings: Mapping[str, Any], *, gyr: float = 0.0) -> Galaxy:
    """From a sample's ``potential``, and the config's ``orbits.frame`` and ``orbits.engine``."""
    frame = solar_frame(**settings["frame"]) if settings["frame"] else None
    return galaxy_model(settings["potential"], frame, settings["engine"], gyr)
