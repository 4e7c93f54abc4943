"""The two engines that give actions and integrate orbits."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Protocol

from halotrace.arrays import Floats
from halotrace.errors import ConfigError, suggest
from halotrace.orbits.actions import staeckel_actions
from halotrace.orbits.agama_engine import AgamaEngine
from halotrace.orbits.force_table import force_table
from halotrace.orbits.integrator import integrate
from halotrace.orbits.potential import Potential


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
    if name not in _ENGINES:
        raise ConfigError(f"There is no orbit engine '{name}'. {suggest(name, [*_ENGINES])}")
    return _ENGINES[name](potential)
