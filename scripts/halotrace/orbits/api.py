"""The Python API for orbits."""

from typing import Any

import pandas as pd
from astropy.coordinates import Galactocentric

from halotrace.orbits.frames import milky_way, solar_frame
from halotrace.orbits.quantities import Galaxy
from halotrace.orbits.stage import orbits_of
from halotrace.orbits.tabulate import tabulate


def compute_orbits(
    stars: pd.DataFrame,
    potential: str = "McMillan17",
    *,
    frame: Galactocentric | None = None,
    engine: str = "galpy",
    gyr: float = 10.0,
    **options: Any,
) -> pd.DataFrame:
    """Positions, velocities, integrals of motion and orbits in kpc and km/s, one row per star.

    ``stars`` has ``ra``, ``dec`` (deg), ``pmra``, ``pmdec`` (mas/yr), ``radial_velocity``
    (km/s), and ``distance`` (kpc), Bailer-Jones distances or ``parallax``. ``potential`` is
    ``McMillan17`` or ``MWPotential2014``, and ``frame`` replaces its solar frame. With ``gyr``
    zero nothing is integrated.

    Prograde Lz is positive, and E vanishes at infinity. What cannot be computed is NaN, and
    ``flag_orbit`` says why: 1 for missing input, 2 for an unbound star, 4 for an unresolved orbit.

    ``options`` are ``seed`` and the config's ``distance``, ``parallax_zero_point``, ``max_ruwe``,
    ``max_distance_error`` and ``realisations``. Realisations give ``e_<column>``, and need
    ``pmra_error``, ``pmdec_error``, ``radial_velocity_error`` and the distance's error.
    """
    return orbits_of(stars, galaxy_model(potential, frame, engine, gyr), **options)


def galaxy_model(
    potential: str, frame: Galactocentric | None = None, engine: str = "galpy", gyr: float = 10.0
) -> Galaxy:
    frame = solar_frame(**milky_way(potential).sun) if frame is None else frame
    return Galaxy(tabulate(potential), frame, engine, gyr)
