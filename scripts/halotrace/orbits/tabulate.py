"""Tabulating galpy's models of the Milky Way."""

from functools import cache

import numpy as np

from halotrace.orbits.frames import milky_way
from halotrace.orbits.potential import NODES_KPC, Potential


@cache
def tabulate(name: str) -> Potential:
    """galpy's potential of this name, shifted to vanish at infinity."""
    from galpy.potential import mwpotentials
    from galpy.potential.interpRZPotential import calc_potential_c

    scale = milky_way(name)
    # galpy's formulae divide by zero on the axis.
    nodes = np.r_[1e-9, NODES_KPC[1:]] / scale.radius_kpc
    model = getattr(mwpotentials, name)
    values, _ = calc_potential_c(model, nodes, nodes)
    at_infinity, _ = calc_potential_c(model, np.array([1e14]), np.array([0.0]))
    offset = round(float(at_infinity[0, 0]) * scale.speed_kms**2, 3)
    return Potential(name, values * scale.speed_kms**2 - offset, offset)
