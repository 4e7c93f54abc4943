"""A table of stars in, and their orbits, flags and Monte Carlo errors out."""

import warnings

import numpy as np
import pandas as pd
from astropy.coordinates import Galactocentric

from halotrace.arrays import Floats
from halotrace.cleaning.tables import TableLike, clean_astrometry, index_of
from halotrace.errors import ConfigError, DataError, require_none_or_several
from halotrace.orbits.distances import GAIA_ZERO_POINT_MAS, DistanceSource, estimate_distances
from halotrace.orbits.engines import EngineName
from halotrace.orbits.frames import SKY, PotentialName
from halotrace.orbits.galaxy import UNITS as ORBIT_UNITS
from halotrace.orbits.galaxy import Galaxy, galaxy_model
from halotrace.orbits.tabulate import GalpyPotential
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
    stars: TableLike,
    potential: PotentialName | GalpyPotential = "McMillan17",
    *,
    frame: Galactocentric | None = None,
    engine: EngineName = "galpy",
    gyr: float = 10.0,
    distance: DistanceSource = "auto",
    parallax_zero_point: float = GAIA_ZERO_POINT_MAS,
    max_ruwe: float = 1.4,
    max_distance_error: float = 0.2,
    realisations: int = 0,
    seed: int = 0,
) -> pd.DataFrame:
    """Positions, velocities, integrals of motion and orbits, in kpc and km/s.

    Parameters
    ----------
    stars
        ``ra`` and ``dec`` (deg), ``pmra`` and ``pmdec`` (mas/yr), ``radial_velocity`` (km/s), and
        one of ``distance`` (kpc), Bailer-Jones distances (pc) and ``parallax`` (mas). It may be a
        data frame, an astropy table or a ``SkyCoord``. A column's own unit is converted, and
        masked cells and values such as -9999 are missing.
    potential
        ``McMillan17``, ``MWPotential2014``, or any axisymmetric galpy potential, as it is at time
        0. One that grows without limit is shifted to vanish at 7000 kpc.
    frame
        The solar frame, in place of the potential's own. A galpy potential's own has the Sun at its
        ``ro``, moving as in the other two about the circular speed there.
    engine
        ``galpy`` for galpy's actions and our own integrator, or ``agama`` for both from agama.
    gyr
        How long each orbit is followed. With 0 nothing is integrated, and ``peri``, ``apo``,
        ``ecc`` and ``zmax`` are NaN.
    distance
        ``column``, ``bailer-jones``, ``geometric`` or ``parallax``. ``auto`` takes the first of
        these that ``stars`` has.
    parallax_zero_point
        Subtracted from parallaxes (mas) before they are inverted.
    max_ruwe
        ``flag_ruwe`` is set above this.
    max_distance_error
        ``flag_distance`` is set above this fractional error.
    realisations
        Monte Carlo draws per star, which give ``e_<column>``: 0, or at least 2. They need
        ``pmra_error``, ``pmdec_error``, ``radial_velocity_error`` and the distance's error.
    seed
        With each star's ``source_id``, it decides the draws.

    Returns
    -------
    pandas.DataFrame
        A row for each star, with its index. Prograde Lz is positive, and E vanishes at infinity.
        What cannot be computed is NaN, and ``flag_orbit`` says why: 1 for missing input, 2 for an
        unbound star, 4 for an unresolved orbit.
    """
    if not 0 <= gyr < np.inf:
        raise ConfigError(f"gyr is {gyr}. Give 0, or the number of Gyr to follow each orbit for.")
    orbits = orbits_of(
        clean_astrometry(stars),
        galaxy_model(potential, frame, engine, gyr),
        distance=distance,
        parallax_zero_point=parallax_zero_point,
        max_ruwe=max_ruwe,
        max_distance_error=max_distance_error,
        realisations=realisations,
        seed=seed,
    )
    return orbits.set_axis(index_of(stars))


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
    index = stars.index
    stars = stars.reset_index(drop=True)
    distances = estimate_distances(stars, source=distance, zero_point=parallax_zero_point)
    stars = stars.assign(**distances)
    needed = SKY + _ERRORS if realisations else SKY
    missing = [name for name in needed if name not in stars]
    if missing:
        raise DataError(f"Orbits need the columns {', '.join(missing)}. Add them to the table.")

    orbits = galaxy.describe(_values(stars, SKY))
    spread = (distances["distance_hi"] - distances["distance_lo"]) / 2 / distances["distance"]
    flags = pd.DataFrame(
        {
            "flag_distance": distances["distance"].isna() | (spread > max_distance_error),
            "flag_ruwe": _values(stars, ["ruwe"])[:, 0] > max_ruwe,
        }
    )
    parts = [stars.filter(["source_id"]), distances, orbits, flags.astype(np.int8)]
    if realisations:
        values = orbits.drop(columns="flag_orbit")
        parts.append(_monte_carlo_errors(stars, values, galaxy, realisations, seed))
    return pd.concat(parts, axis=1).set_axis(index)


def _monte_carlo_errors(
    stars: pd.DataFrame, values: pd.DataFrame, galaxy: Galaxy, realisations: int, seed: int
) -> pd.DataFrame:
    """``e_<column>`` for each column of ``values``; NaN where the value itself is."""
    names = list(values.columns)
    errors = np.empty(values.shape)
    for rows in blocks(len(stars), ORBITS_PER_BATCH // realisations):
        sky = draw_sky(stars[rows], realisations, seed)
        draws = galaxy.describe(sky.reshape(-1, 6))[names].to_numpy()
        errors[rows] = _half_width(draws.reshape(-1, realisations, len(names)))
    errors[values.isna()] = np.nan
    return pd.DataFrame(errors, columns=[f"e_{name}" for name in names])


def draw_sky(stars: pd.DataFrame, count: int, seed: int) -> Floats:
    """(stars, count, 6) draws of ``SKY``, which depend on the seed and each ``source_id``."""
    ids = stars.get("source_id", stars.index)
    deviates = [stream(seed, "orbit_errors", star).standard_normal((4, count)) for star in ids]
    in_distance, in_pmra, independent, in_velocity = np.stack(deviates, axis=1)

    ra, dec, _, pmra, pmdec, velocity = _values(stars, SKY).T[..., None]
    pmra_error, pmdec_error, velocity_error = _values(stars, _ERRORS).T[..., None]
    correlation = np.nan_to_num(_values(stars, ["pmra_pmdec_corr"]))
    in_pmdec = correlation * in_pmra + np.sqrt(1 - correlation**2) * independent
    draws = np.broadcast_arrays(
        ra,
        dec,
        distances_at(stars, in_distance),
        pmra + pmra_error * in_pmra,
        pmdec + pmdec_error * in_pmdec,
        velocity + velocity_error * in_velocity,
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
