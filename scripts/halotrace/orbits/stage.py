"""The orbit stage: a table of stars in, their orbits, flags and Monte Carlo errors out."""

import warnings

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.errors import ConfigError, DataError
from halotrace.orbits import quantities
from halotrace.orbits.distances import GAIA_ZERO_POINT_MAS, estimate_distances
from halotrace.orbits.frames import SKY
from halotrace.orbits.quantities import Galaxy
from halotrace.parallel import blocks
from halotrace.random import stream

_ERRORS = ["pmra_error", "pmdec_error", "radial_velocity_error"]
ORBITS_PER_BATCH = 100_000
MAX_REALISATIONS = 10_000
UNITS = {
    **quantities.UNITS,
    **{f"e_{name}": unit for name, unit in quantities.UNITS.items()},
    **dict.fromkeys(["distance", "distance_lo", "distance_hi"], "kpc"),
}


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
    if realisations == 1 or not 0 <= realisations <= MAX_REALISATIONS:
        raise ConfigError(f"realisations is {realisations}. Use 0, or 2 to {MAX_REALISATIONS}.")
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
