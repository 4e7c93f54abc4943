"""galpy's models of the Milky Way as tables.

galpy takes a quarter of a minute to build McMillan17, so the tables come with the package.
``python -m halotrace.orbits.tabulate`` makes them again.
"""

from functools import cache, reduce
from operator import add
from pathlib import Path
from typing import Any

import numpy as np

from halotrace.arrays import Floats
from halotrace.errors import ConfigError
from halotrace.orbits.frames import MODELS, MilkyWay, milky_way
from halotrace.orbits.potential import NODES_KPC, Potential

_TABLES = Path(__file__).with_name("tables")
_SUN_HEIGHT_KPC = 0.0208
_FAR = 1e14
"""Infinity, in galpy's unit of length."""

GalpyPotential = Any


@cache
def tabulate(name: str) -> Potential:
    """The stored result of ``from_galpy``."""
    milky_way(name)
    with np.load(_TABLES / f"{name}.npz") as table:
        return Potential(name, table["values"], float(table["galpy_offset"]))


def from_galpy(name: str) -> Potential:
    """galpy's potential of this name, shifted to vanish at infinity."""
    from galpy.potential import mwpotentials

    scale = milky_way(name)
    return _tabulated(name, getattr(mwpotentials, name), scale.radius_kpc, scale.speed_kms)


def from_user(model: GalpyPotential) -> tuple[Potential, MilkyWay]:
    """A user's galpy potential as a table, and the Sun's place and circular speed in it."""
    from galpy.potential import Potential as Component
    from galpy.potential import flatten
    from galpy.util.conversion import get_physical

    parts = flatten(model) if isinstance(model, list) else [model]
    if not parts or not all(isinstance(part, Component) and not part.isNonAxi for part in parts):
        raise ConfigError(
            f"The potential is a {type(model).__name__}. Give one of {', '.join(MODELS)}, or a "
            "galpy potential that is axisymmetric and has three dimensions."
        )
    model = reduce(add, parts)
    scale = get_physical(model)
    table = _tabulated("galpy", model, scale["ro"], scale["vo"])
    if not np.isfinite(table.values).all():
        raise ConfigError("The galpy potential is not finite within 7000 kpc. Give one that is.")
    (speed,) = table.circular_speed(np.array([scale["ro"]]))
    return table, MilkyWay(scale["ro"], _SUN_HEIGHT_KPC, float(speed))


def _tabulated(name: str, model: GalpyPotential, length_kpc: float, speed_kms: float) -> Potential:
    # galpy's formulae divide by zero on the axis.
    nodes = np.r_[1e-9, NODES_KPC[1:]] / length_kpc
    values = _on_grid(model, nodes, nodes)
    nearer, at_infinity = _on_grid(model, np.array([_FAR / 1000, _FAR]), np.array([0.0]))[:, 0]
    zero = at_infinity if abs(at_infinity - nearer) < 1e-3 else values[-1, 0]
    offset = round(float(zero) * speed_kms**2, 3)
    return Potential(name, values * speed_kms**2 - offset, offset)


def _on_grid(model: GalpyPotential, radii: Floats, heights: Floats) -> Floats:
    from galpy.potential import evaluatePotentials
    from galpy.potential.interpRZPotential import calc_potential_c

    if model.hasC:
        return np.asarray(calc_potential_c(model, radii, heights)[0])
    at_point = np.vectorize(lambda r, z: evaluatePotentials(model, r, z, use_physical=False))
    return np.asarray(at_point(radii[:, None], heights))


if __name__ == "__main__":
    for model in map(from_galpy, MODELS):
        np.savez_compressed(
            _TABLES / model.name, values=model.values, galpy_offset=model.galpy_offset
        )
