"""Matching stars, and cutting them, by their place on the sky."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from halotrace.arrays import Floats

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
    motion = (
        catalogue.reindex(columns=["pmra", "pmdec"]).fillna(0).to_numpy() * years / MAS_PER_DEGREE
    )
    ra = catalogue["ra"] + motion[:, 0] / np.cos(np.radians(catalogue["dec"]))
    theirs = _unit_vectors(ra.to_numpy(), catalogue["dec"].to_numpy() + motion[:, 1])
    ours = _unit_vectors(stars["ra"].to_numpy(), stars["dec"].to_numpy())
    # A star without a position is put far off the sphere.
    distance, row = KDTree(np.nan_to_num(theirs, nan=9)).query(
        np.nan_to_num(ours, nan=-9), distance_upper_bound=np.radians(arcsec / 3600)
    )
    return pd.Series(np.where(np.isfinite(distance), row, -1), stars.index).astype(int)


def in_magellanic_clouds(stars: pd.DataFrame) -> "pd.Series[bool]":
    """By position and proper motion, which spares the clusters in front, such as NGC 362."""
    where = _unit_vectors(stars["ra"].to_numpy(), stars["dec"].to_numpy())
    inside = pd.Series(False, stars.index)
    for centre, radius, motion in _MAGELLANIC_CLOUDS:
        near = where @ _unit_vectors(*np.array(centre)) > np.cos(np.radians(radius))
        offset = np.linalg.norm(stars[["pmra", "pmdec"]].to_numpy() - motion, axis=1)
        inside |= near & (offset < _CLOUD_MOTION_MAS_YR)
    return inside


def _unit_vectors(ra: Floats, dec: Floats) -> Floats:
    ra, dec = np.radians(ra), np.radians(dec)
    return np.stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)], axis=-1)
