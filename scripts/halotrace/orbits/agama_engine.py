"""Actions and integration by agama, in the same tabulated potential."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from halotrace.arrays import Floats
from halotrace.errors import ConfigError
from halotrace.orbits.potential import GYR, MAX_RADIUS_KPC, Potential
from halotrace.parallel import blocks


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

    x, v = path[:, :3], path[:, 3:]
    least, greatest = bounds(np.sum(x * x, axis=1), 2 * np.sum(x * v, axis=1))
    return max(least, 0) ** 0.5, greatest**0.5, max(np.abs(bounds(x[:, 2], v[:, 2])))
