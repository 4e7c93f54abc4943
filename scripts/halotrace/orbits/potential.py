"""An axisymmetric potential as a table, in kpc and km/s, that vanishes at infinity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline, RectBivariateSpline

from halotrace.arrays import Floats

GYR = 1.022712165
"""In kpc / (km/s)."""
CORE_KPC = 0.01
NODES = np.linspace(0, 14.2, 237)
"""asinh(R / CORE_KPC), and the same in z: evenly spaced near zero, logarithmic to 7000 kpc."""
NODES_KPC = CORE_KPC * np.sinh(NODES)
MAX_RADIUS_KPC = 4000.0


@dataclass(frozen=True, eq=False)
class Potential:
    """``values`` is the potential at ``NODES_KPC`` in R (rows) and z (columns).

    ``galpy_offset`` is what galpy's own energies exceed ours by.
    """

    name: str
    values: Floats
    galpy_offset: float

    def __call__(self, radius: Floats, height: Floats) -> Floats:
        """The potential at cylindrical ``radius`` and ``height``, which broadcast."""
        return np.asarray(self._spline.ev(_node(radius), _node(height)))

    def stiffness(self, radii: Floats, heights: Floats) -> tuple[Floats, Floats]:
        """(dPhi/dR) / R and (dPhi/dz) / z on a grid of positive, rising values."""
        u = _node(radii)
        w = _node(heights)
        return (
            self._spline(u, w, dx=1) / (radii * np.hypot(radii, CORE_KPC))[:, None],
            self._spline(u, w, dy=1) / (heights * np.hypot(heights, CORE_KPC)),
        )

    def circular_speed(self, radii: Floats) -> Floats:
        """In the plane, at rising ``radii``."""
        return np.asarray(radii * np.sqrt(self.stiffness(radii, np.array([1e-6]))[0][:, 0]))

    def circular_momentum(self, energy: Floats) -> Floats:
        """The angular momentum of the circular orbit of each energy; NaN if there is none."""
        # The table does not resolve a central cusp.
        resolved = NODES_KPC > CORE_KPC
        radii = NODES_KPC[resolved]
        speed = self.circular_speed(radii)
        energies = self.values[resolved, 0] + speed**2 / 2
        return np.asarray(CubicSpline(energies, radii * speed, extrapolate=False)(energy))

    @cached_property
    def _spline(self) -> RectBivariateSpline:
        # Mirrored, so that the forces vanish on the axis and in the plane.
        rows = np.r_[20:0:-1, : NODES.size]
        nodes = np.r_[-NODES[20:0:-1], NODES]
        return RectBivariateSpline(nodes, nodes, self.values[np.ix_(rows, rows)], kx=5, ky=5)


def _node(length: Floats) -> Floats:
    return np.asarray(np.arcsinh(np.abs(length) / CORE_KPC))
