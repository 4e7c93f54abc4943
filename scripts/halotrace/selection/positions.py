"""Matching stars, and cutting them, by their place on the sky."""

import astropy.units as u
import numpy as np
import pandas as pd
from astropy.coordinates import SkyCoord

from halotrace.arrays import Ints

MAS_PER_DEGREE = 3.6e6

# Centre (deg), radius (deg) and proper motion (mas/yr).
_MAGELLANIC_CLOUDS = [((80.9, -69.8), 20.0, (1.85, 0.35)), ((13.2, -72.8), 11.0, (0.75, -1.25))]
_CLOUD_MOTION_MAS_YR = 1.0


def match_positions(
    stars: pd.DataFrame, catalogue: pd.DataFrame, *, arcsec: float, years: float = 0.0
) -> "pd.Series[int]":
    """The position in ``catalogue`` of each star's nearest neighbour within ``arcsec``, or -1.

    The stars' epoch is ``years`` after the catalogue's, whose proper motions bridge the gap.
    """
    rows = np.full(len(stars), -1)
    ours, own_rows = _on_the_sky(stars)
    theirs, their_rows = _on_the_sky(catalogue)
    if len(own_rows) and len(their_rows):
        if years:
            motion = catalogue.reindex(columns=["pmra", "pmdec"]).fillna(0).to_numpy(dtype=float)
            east, north = motion[their_rows].T * years * u.mas
            theirs = theirs.directional_offset_by(np.arctan2(east, north), np.hypot(east, north))
        nearest, separation, _ = ours.match_to_catalog_sky(theirs)
        rows[own_rows] = np.where(separation.arcsec < arcsec, their_rows[nearest], -1)
    return pd.Series(rows, stars.index)


def in_magellanic_clouds(stars: pd.DataFrame) -> "pd.Series[bool]":
    """By position and proper motion, which spares the clusters in front, such as NGC 362."""
    sky, rows = _on_the_sky(stars)
    motions = stars[["pmra", "pmdec"]].to_numpy()[rows]
    inside = np.zeros(len(stars), dtype=bool)
    for centre, radius, motion in _MAGELLANIC_CLOUDS:
        near = sky.separation(SkyCoord(*centre, unit="deg")).deg < radius
        comoving = np.linalg.norm(motions - motion, axis=1) < _CLOUD_MOTION_MAS_YR
        inside[rows] |= near & comoving
    return pd.Series(inside, stars.index, dtype=bool)


def _on_the_sky(stars: pd.DataFrame) -> tuple[SkyCoord, Ints]:
    """The coordinates of the stars that have a position, and their row numbers."""
    ra, dec = stars[["ra", "dec"]].to_numpy(dtype=float).T
    rows = np.flatnonzero(np.isfinite(ra) & (np.abs(dec) <= 90))
    return SkyCoord(ra[rows], dec[rows], unit="deg"), rows
