"""The two engines that give actions and integrate orbits."""

import warnings
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, Protocol

import numpy as np
from galpy.actionAngle import actionAngleStaeckel
from galpy.potential import Potential as GalpyPotential
from galpy.potential import interpRZPotential
from scipy.interpolate import CubicHermiteSpline

from halotrace.arrays import Floats
from halotrace.errors import ConfigError, require_choice
from halotrace.orbits.integrator import force_table, integrate
from halotrace.orbits.potential import GYR, MAX_RADIUS_KPC, NODES_KPC, Potential
from halotrace.parallel import blocks

EngineName = Literal["galpy", "agama"]

# galpy's own units, in which its tolerances are set.
LENGTH_KPC = 8.0
SPEED_KMS = 220.0
FOCAL_LENGTH = 0.4
"""Of the Staeckel approximation, in galpy's unit of length."""
_LOWEST_GRID_KPC = 12.0


class _TabulatedPotential(GalpyPotential):  # type: ignore[misc]
    def __init__(self, potential: Potential) -> None:
        super().__init__()
        self._potential = potential

    def _evaluate(self, R: Floats, z: Floats, phi: float = 0.0, t: float = 0.0) -> Floats:
        return self._potential(R * LENGTH_KPC, z * LENGTH_KPC) / SPEED_KMS**2


def staeckel_actions(potential: Potential, states: Floats) -> Floats:
    """(orbits, 2): Jr and Jz of bound ``states``, with NaN where galpy finds none."""
    x, y, z = states[:, :3].T / LENGTH_KPC
    vx, vy, vz = states[:, 3:].T / SPEED_KMS
    radius = np.maximum(np.hypot(x, y), 1e-6)
    cylindrical = np.array([radius, (x * vx + y * vy) / radius, (x * vy - y * vx) / radius, z, vz])
    # galpy's grids are even in z, so each star gets the finest that covers its confocal ellipse.
    reach = np.sqrt(radius**2 + z**2 + FOCAL_LENGTH**2) * LENGTH_KPC
    levels = np.ceil(np.log2(np.maximum(reach / _LOWEST_GRID_KPC, 1)) / 2)
    actions = np.empty((len(states), 2))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You are attempting to use the C implementation")
        for level in np.unique(levels):
            jr, _, jz = _action_finder(potential, level)(*cylindrical[:, levels == level])
            actions[levels == level] = np.column_stack([jr, jz])
    # galpy gives 9999.99 for an action that it cannot find.
    return np.where(np.abs(actions) < 9999, actions * LENGTH_KPC * SPEED_KMS, np.nan)


@lru_cache(maxsize=16)
def _action_finder(potential: Potential, level: float) -> Any:
    top = min(1.05 * _LOWEST_GRID_KPC * 4**level, NODES_KPC[-1])
    grid = interpRZPotential(
        _TabulatedPotential(potential),
        rgrid=(np.log(1e-5), np.log(NODES_KPC[-1] / LENGTH_KPC), 181),
        zgrid=(0, top / LENGTH_KPC, 401),
        interpPot=True,
        enable_c=True,
    )
    return actionAngleStaeckel(pot=grid, delta=FOCAL_LENGTH, c=True)


class AgamaEngine:
    def __init__(self, potential: Potential) -> None:
        try:
            import agama
        except ImportError:
            raise ConfigError(
                "The orbit engine is 'agama', which is not installed. It compiles itself, so it "
                "is not pinned: run './run pip install agama', or set orbits.engine to 'galpy'."
            ) from None
        self._agama = agama

        def round_part(xyz: Floats) -> Floats:
            return potential(np.array(0.0), np.linalg.norm(xyz, axis=1))

        def flat_part(xyz: Floats) -> Floats:
            return potential(np.hypot(xyz[:, 0], xyz[:, 1]), xyz[:, 2]) - round_part(xyz)

        # A spherical expansion can hold the central cusp, and a cylindrical one the thin disc.
        grid = {"gridSizeR": 100, "Rmin": 0.02, "Rmax": MAX_RADIUS_KPC}
        heights = {"gridSizeZ": 100, "zmin": 0.02, "zmax": MAX_RADIUS_KPC}
        self._potential = agama.Potential(
            agama.Potential(type="Multipole", potential=round_part, symmetry="s", **grid),
            agama.Potential(type="CylSpline", potential=flat_part, symmetry="a", **grid, **heights),
        )
        self._finder = agama.ActionFinder(self._potential)

    def actions(self, states: Floats) -> Floats:
        return np.asarray(self._finder(states)[:, :2])

    def extremes(self, states: Floats, gyr: float) -> Floats:
        rows: list[tuple[float, float, float]] = []
        for block in blocks(len(states), 256):
            times, paths = self._agama.orbit(
                potential=self._potential,
                ic=states[block],
                time=gyr * GYR,
                trajsize=0,
                dtype="float64",
                separateTime=True,
                verbose=False,
            )
            rows += map(path_extremes, times, paths)
        return np.array(rows)


def path_extremes(time: Floats, path: Floats) -> tuple[float, float, float]:
    """Least and greatest radius and greatest height, between the steps too."""

    def bounds(value: Floats, slope: Floats) -> tuple[float, float]:
        curve = CubicHermiteSpline(time, value, slope)
        turns = curve(curve.derivative().roots(extrapolate=False))
        return np.nanmin(np.r_[value, turns]), np.nanmax(np.r_[value, turns])

    x = path[:, :3]
    v = path[:, 3:]
    least, greatest = bounds(np.sum(x * x, axis=1), 2 * np.sum(x * v, axis=1))
    return max(least, 0) ** 0.5, greatest**0.5, max(np.abs(bounds(x[:, 2], v[:, 2])))


class Engine(Protocol):
    """``states`` are rows of x, y, z, vx, vy, vz in kpc and km/s, all bound."""

    def actions(self, states: Floats) -> Floats:
        """Rows of Jr and Jz."""

    def extremes(self, states: Floats, gyr: float) -> Floats:
        """Rows of pericentre, apocentre and greatest height."""


class TableEngine:
    """galpy's actions and our integrator."""

    def __init__(self, potential: Potential) -> None:
        self._potential = potential

    def actions(self, states: Floats) -> Floats:
        return staeckel_actions(self._potential, states)

    def extremes(self, states: Floats, gyr: float) -> Floats:
        return integrate(self._forces, states, gyr)

    @cached_property
    def _forces(self) -> Floats:
        return force_table(self._potential)


_ENGINES: dict[str, Callable[[Potential], Engine]] = {"galpy": TableEngine, "agama": AgamaEngine}


@cache
def get_engine(name: str, potential: Potential) -> Engine:
    require_choice("orbit engine", name, list(_ENGINES))
    return _ENGINES[name](potential)
