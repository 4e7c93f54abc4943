"""Tables that give integrals of motion in place of positions and velocities."""

from collections.abc import Iterable

INTEGRALS = ["E", "Lz", "Lperp"]


def has_only_integrals(columns: Iterable[object]) -> bool:
    """Whether a table has E, Lz and Lperp, and lacks the motions from which orbits are computed."""
    names = set(columns)
    return names.issuperset(INTEGRALS) and not names.issuperset(["pmra", "radial_velocity"])
