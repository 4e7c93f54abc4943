"""galpy's models of the Milky Way as tables.

galpy takes a quarter of a minute to build McMillan17, so the tables come with the package.
``python -m halotrace.orbits.tabulate`` makes them again.
"""

from functools import cache
from pathlib import Path

import numpy as np

from halotrace.orbits.frames import MODELS, milky_way
from halotrace.orbits.potential import NODES_KPC, Potential

_TABLES = Path(__file__).with_name("tables")


@cache
def tabulate(name: str) -> Potential:
    """The stored result of ``from_galpy``."""
    milky_way(name)
    with np.load(_TABLES / f"{name}.npz") as table:
        return Potential(name, table["values"], float(table["galpy_offset"]))


def from_galpy(name: str) -> Potential:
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


if __name__ == "__main__":
    for model in map(from_galpy, MODELS):
        np.savez_compressed(
            _TABLES / model.name, values=model.values, galpy_offset=model.galpy_offset
        )
