"""Wrong units that only a table's astrometry as a whole gives away."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.errors import DataError

KMS_PER_KPC_MAS_YR = 4.74047
MIN_STARS = 8
"""Fewer stars say too little about a column, unless they are impossibly fast."""
MIN_SPEED_KMS = 1.0
MAX_SPEED_KMS = 10_000.0


def require_plausible_astrometry(
    stars: pd.DataFrame, stated: Collection[str], headings: Mapping[str, str]
) -> None:
    """Refuse right ascensions in hours, angles in radians, and distances or proper motions that
    are out by a factor of a thousand.

    Columns whose unit is ``stated`` are believed. ``headings`` has the table's own names.
    """
    found = _fault_in_positions(stars) or _fault_in_parallaxes(stars)
    for names, fault in filter(None, [found, _fault_in_speeds(stars)]):
        if not set(names) <= set(stated):
            columns = " or ".join(f"'{headings.get(name, name)}'" for name in names)
            raise DataError(
                f"the unit of {columns} seems wrong: {fault}. State the unit, even if it is "
                "right: in the table, or under 'units' in the config."
            )


def _known(stars: pd.DataFrame, *names: str) -> Floats:
    """The columns, for the stars that have them all."""
    return stars.reindex(columns=list(names)).dropna().to_numpy(dtype=float).T


def _fault_in_positions(stars: pd.DataFrame) -> tuple[list[str], str] | None:
    ra, dec = _known(stars, "ra", "dec")
    if len(ra) < MIN_STARS:
        return None
    if np.abs(ra).max() <= 2 * np.pi and np.abs(dec).max() <= np.pi / 2 and np.ptp(ra) > 1:
        return ["ra", "dec"], "every position lies within the range of radians, not of degrees"
    # A few clusters can lie at RA < 24 deg, but they do not fill five bands of declination.
    if ra.min() >= 0 and ra.max() <= 24 and np.ptp(ra) > 1 and np.unique(dec // 5).size >= 5:
        return ["ra"], "the stars are spread in declination, yet every RA is under 24, as in hours"
    return None


def _fault_in_parallaxes(stars: pd.DataFrame) -> tuple[list[str], str] | None:
    (parallax,) = _known(stars, "parallax")
    if len(parallax) >= MIN_STARS and 0 < np.percentile(np.abs(parallax), 90) < 0.01:
        return ["parallax"], "nearly all are under 0.01, as in arcsec rather than mas"
    return None


def _fault_in_speeds(stars: pd.DataFrame) -> tuple[list[str], str] | None:
    sources = ("distance", "r_med_photogeo", "r_med_geo", "parallax")
    source = next((name for name in sources if name in stars), "distance")
    values, pmra, pmdec = _known(stars, source, "pmra", "pmdec")
    usable = (values > 0) & (np.hypot(pmra, pmdec) > 0)
    if not usable.any():
        return None
    kpc = 1 / values[usable] if source == "parallax" else values[usable]
    if source.startswith("r_med"):
        kpc = kpc / 1000
    speed = np.median(KMS_PER_KPC_MAS_YR * kpc * np.hypot(pmra, pmdec)[usable])
    enough = usable.sum() >= MIN_STARS
    # One parallax near zero gives any speed.
    too_fast = speed > MAX_SPEED_KMS and (enough or source != "parallax")
    if too_fast or (enough and speed < MIN_SPEED_KMS):
        return [source, "pmra"], (
            f"at a median distance of {np.median(kpc):.3g} kpc, the stars would cross the sky at "
            f"{speed:.3g} km/s"
        )
    return None
