"""A table of stars in, and their orbits, flags and Monte Carlo errors out."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from astropy.coordinates import Galactocentric

from halotrace.arrays import Floats
from halotrace.errors import DataError, require_none_or_several
from halotrace.orbits.distances import GAIA_ZERO_POINT_MAS, estimate_distances
from halotrace.orbits.frames import SKY
from halotrace.orbits.galaxy import UNITS as ORBIT_UNITS
from halotrace.orbits.galaxy import Galaxy, galaxy_model
from halotrace.parallel import blocks
from halotrace.random import stream

_ERRORS = ["pmra_error", "pmdec_error", "radial_velocity_error"]
ORBITS_PER_BATCH = 100_000
UNITS = {
    **ORBIT_UNITS,
    **{f"e_{name}": unit for name, unit in ORBIT_UNITS.items()},
    **dict.fromkeys(["distance", "distance_lo", "distance_hi"], "kpc"),
}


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


def orbits_of(
    stars: pd.DataFrame,
    galaxy: Galaxy,
    *,
    distance: str = "auto",
    parallax_zero_point: float = GAIA_ZERO_POINT_MAS,
    max_ruwe: float = 1.4,
    max_distance_error: float = 0.2,
    realisations: int = 0,
    seed: int = 0,
) -> pd.DataFrame:
    """One row per star, with its index. ``halotrace.orbits.compute_orbits`` has the details."""
    require_none_or_several(realisations)
    index, stars = stars.index, stars.reset_index(drop=True)
    distances = estimate_distances(stars, source=distance, zero_point=parallax_zero_point)
    stars = stars.assign(**distances)
    if missing := [name for name in SKY + _ERRORS * bool(realisations) if name not in stars]:
        raise DataError(f"Orbits need the columns {', '.join(missing)}. Add them to the table.")
    spread = (distances["distance_hi"] - distances["distance_lo"]) / 2 / distances["distance"]
    orbits = galaxy.describe(_values(stars, SKY))
    flags = pd.DataFrame(
        {
            "flag_distance": distances["distance"].isna() | (spread > max_distance_error),
            "flag_ruwe": _values(stars, ["ruwe"])[:, 0] > max_ruwe,
        }
    )
    parts = [stars.filter(["source_id"]), distances, orbits, flags.astype(np.int8)]
    if realisations:
        names = list(orbits.columns.drop("flag_orbit"))
        errors = np.empty((len(stars), len(names)))
        for rows in blocks(len(stars), ORBITS_PER_BATCH // realisations):
            draws = galaxy.describe(draw_sky(stars[rows], realisations, seed).reshape(-1, 6))
            errors[rows] = _half_width(
                draws[names].to_numpy().reshape(-1, realisations, len(names))
            )
        errors[orbits[names].isna()] = np.nan
        parts.append(pd.DataFrame(errors, columns=[f"e_{name}" for name in names]))
    return pd.concat(parts, axis=1).set_axis(index)


def draw_sky(stars: pd.DataFrame, count: int, seed: int) -> Floats:
    """(stars, count, 6) draws of ``SKY``, which depend on the seed and each ``source_id``."""
    ids = stars.get("source_id", stars.index)
    far, along, across, speed = np.stack(
        [stream(seed, "orbit_errors", star).standard_normal((4, count)) for star in ids], axis=1
    )
    columns = [*SKY, *_ERRORS, "pmra_pmdec_corr"]
    ra, dec, _, pmra, pmdec, velocity, *errors, tie = _values(stars, columns).T[..., None]
    tie = np.nan_to_num(tie)
    draws = np.broadcast_arrays(
        ra,
        dec,
        distances_at(stars, far),
        pmra + errors[0] * along,
        pmdec + errors[1] * (tie * along + np.sqrt(1 - tie**2) * across),
        velocity + errors[2] * speed,
    )
    return np.stack(draws, axis=-1)


def distances_at(stars: pd.DataFrame, deviates: Floats) -> Floats:
    """Log distance is normal on either side of the median, with the widths of its percentiles."""
    median, low, high = _values(stars, ["distance", "distance_lo", "distance_hi"]).T[..., None]
    return np.asarray(median * (np.where(deviates > 0, high, low) / median) ** np.abs(deviates))


def _values(stars: pd.DataFrame, names: list[str]) -> Floats:
    return stars.reindex(columns=names).to_numpy(dtype=float, na_value=np.nan)


def _half_width(draws: Floats) -> Floats:
    """Half the 16th to 84th percentile range; NaN if over a sixth of the draws have no value."""
    whole = np.isfinite(draws).mean(axis=1) >= 0.84
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        percentile = np.nanpercentile if np.isnan(draws).any() else np.percentile
        low, high = percentile(draws, [15.87, 84.13], axis=1, method="normal_unbiased")
    return np.where(whole, (high - low) / 2, np.nan)
