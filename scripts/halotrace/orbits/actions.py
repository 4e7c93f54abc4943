"""Actions from galpy's Staeckel approximation, on a tabulated potential."""

import warnings
from functools import lru_cache
from typing import Any

import numpy as np
from galpy.actionAngle import actionAngleStaeckel
from galpy.potential import Potential as GalpyPotential
from galpy.potential import interpRZPotential

from halotrace.arrays import Floats
from halotrace.orbits.potential import NODES_KPC, Potential

# galpy's own units, in which its tolerances are set.
LENGTH_KPC, SPEED_KMS = 8.0, 220.0
FOCAL_LENGTH = 0.4
_LOWEST_GRID_KPC = 12.0


class _Table(GalpyPotential):  # type: ignore[misc]
    def __init__(self, potential: Potential) -> None:
        super().__init__()
        self._potential = potential

    def _evaluate(self, R: Floats, z: Floats, phi: float = 0.0, t: float = 0.0) -> Floats:
        return self._potential(R * LENGTH_KPC, z * LENGTH_KPC) / SPEED_KMS**2


def staeckel_actions(potential: Potential, states: Floats) -> Floats:
    """(orbits, 2): Jr and Jz of bound ``states``, with NaN where galpy finds none."""
    (x, y, z), (vx, vy, vz) = states[:, :3].T / LENGTH_KPC, states[:, 3:].T / SPEED_KMS
    radius = np.maximum(np.hypot(x, y), 1e-6)
    cylindrical = np.array([radius, (x * vx + y * vy) / radius, (x * vy - y * vx) / radius, z, vz])
    # galpy's grids are even in z, so each star gets the finest that covers its confocal ellipse.
    reach = np.sqrt(radius**2 + z**2 + FOCAL_LENGTH**2) * LENGTH_KPC
    levels = np.ceil(np.log2(np.maximum(reach / _LOWEST_GRID_KPC, 1)) / 2)
    actions = np.empty((len(states), 2))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You are attempting to use the C implementation")
        for level in np.unique(levels):
            jr, _, jz = _finder(potential, level)(*cylindrical[:, levels == level])
            actions[levels == level] = np.column_stack([jr, jz])
    return np.where(np.abs(actions) < 9999, actions * LENGTH_KPC * SPEED_KMS, np.nan)


@lru_cache(maxsize=16)
def _finder(potential: Potential, level: float) -> Any:
    top = min(1.05 * _LOWEST_GRID_KPC * 4**level, NODES_KPC[-1])
    grid = interpRZPotential(
        _Table(potential),
        rgrid=(np.log(1e-5), np.log(NODES_KPC[-1] / LENGTH_KPC), 181),
        zgrid=(0, top / LENGTH_KPC, 401),
        interpPot=True,
        enable_c=True,
    )
    return actionAngleStaeckel(pot=grid, delta=FOCAL_LENGTH, c=True)
