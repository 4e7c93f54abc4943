"""Positions, velocities, integrals of motion and orbits in a model of the Milky Way."""

from typing import TYPE_CHECKING

from halotrace.lazy import lazy_names

if TYPE_CHECKING:
    from halotrace.orbits.api import compute_orbits

__all__ = ["compute_orbits"]
__getattr__ = lazy_names("halotrace.orbits.api", __all__)
