"""Conditions that split a Gaia query into chunks."""

from collections.abc import Iterable

import pandas as pd

from halotrace.errors import DataError
from halotrace.parallel import blocks
from halotrace.workflow.bulk import IDS_PER_PIXEL

CONE_ARCSEC = 10.0
"""Room for 16 years of a proper motion of 560 mas/yr."""


def sky_chunks(key: str, pixels: Iterable[Iterable[int]]) -> list[str | None]:
    """For inclusive ranges of level-8 HEALPix pixels."""
    return [
        f"{key} >= {first * IDS_PER_PIXEL} AND {key} < {(last + 1) * IDS_PER_PIXEL}"
        for first, last in pixels
    ]


def cone_chunks(stars: pd.DataFrame) -> list[str | None]:
    cones = [
        "1 = CONTAINS(POINT('ICRS', ra, dec), "
        f"CIRCLE('ICRS', {ra:.6f}, {dec:.6f}, {CONE_ARCSEC / 3600:.6f}))"
        for ra, dec in stars[["ra", "dec"]].dropna().sort_values("dec").to_numpy()
    ]
    if not cones:
        raise DataError("No Gaia-ESO star passes the cut on [Fe/H]. Loosen halo.cuts.gaia_eso.")
    return [" OR ".join(cones[rows]) for rows in blocks(len(cones), 200)]


def id_chunks(key: str, ids: "pd.Series[int]") -> list[str | None]:
    if ids.dtype != "int64" or ids.empty:
        raise DataError("its ids are not Gaia's. Correct them, or its entry in gaia.ids.")
    listed = ids.drop_duplicates().sort_values().astype(str).tolist()
    return [f"{key} IN ({', '.join(listed[rows])})" for rows in blocks(len(listed), 2000)]
