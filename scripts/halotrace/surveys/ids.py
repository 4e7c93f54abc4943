"""Joining a table to the spectra: by ids of another kind, or by position."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from halotrace.cleaning.ids import without_release
from halotrace.cleaning.names import require_name
from halotrace.errors import DataError
from halotrace.selection.positions import match_positions
from halotrace.surveys.apogee import read_with_ids
from halotrace.surveys.gaia import read_positions
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.columns import UserTable
from halotrace.user_tables.table import open_table

log = logging.getLogger("halotrace")

MAX_MAGNITUDE_DIFFERENCE = 1.0


def translate_ids(
    stars: pd.DataFrame, lookup: Sequence[PathLike], kinds: Sequence[str] | None
) -> pd.DataFrame:
    """The rows whose id, of the first of ``kinds``, has a counterpart in that Gaia release.

    ``lookup`` holds allStar or the release's neighbourhood table. Of several counterparts, the
    nearest with a like magnitude is taken. Without ``kinds`` the stars are returned as they are.
    """
    if not kinds:
        return stars
    with reading(lookup[0]):
        table = open_table(Source(str(lookup[0])))
        pairs = _apogee_pairs(table) if kinds[0] == "apogee" else _neighbours(table, *kinds)
        pairs = pairs.dropna().query("new > 0").drop_duplicates("old").drop_duplicates("new")
        old = without_release(pa.array(stars["source_id"].astype(str)), r"\d").to_pandas()
        rows = pd.Index(pairs["old"].astype(str)).get_indexer(pd.Index(old))
        if len(stars) and (rows < 0).all():
            raise DataError(f"it has none of the {kinds[0]} ids to translate. Check gaia.ids.")
    new = pairs["new"].to_numpy(dtype="int64")[rows[rows >= 0]]
    return stars[rows >= 0].assign(source_id=new).reset_index(drop=True)


def join_by_position(
    stars: pd.DataFrame, positions: pd.DataFrame, *, arcsec: float, years: float
) -> pd.DataFrame:
    """For each spectrum in ``positions``, the nearest of ``stars``, under the spectrum's id.

    Spectra that match one row are of one star, so only the first of them gets it.
    """
    if positions.reindex(columns=["ra"])["ra"].isna().all():
        raise DataError("The spectra have no RA and DEC to be matched by. Set inputs.positions.")
    rows = match_positions(positions, stars, arcsec=arcsec, years=years).to_numpy()
    if (rows < 0).all():
        raise DataError(f"No row lies within {arcsec:g} arcsec of a spectrum. Check the units.")
    repeats = pd.Series(rows).duplicated().to_numpy() & (rows >= 0)
    if repeats.any():
        log.warning("%d spectra are of a star that another has matched", repeats.sum())
        rows = np.where(repeats, -1, rows)
    matched = stars.take(rows[rows >= 0]).drop(columns="source_id", errors="ignore")
    ids = positions[["source_id"]][rows >= 0].reset_index(drop=True)
    return ids.join(matched.reset_index(drop=True))


def _apogee_pairs(table: UserTable) -> pd.DataFrame:
    return read_with_ids(table, {}).rename(columns={"apogee_id": "old", "source_id": "new"})


def _neighbours(table: UserTable, earlier: str, release: str) -> pd.DataFrame:
    measures = {name: name for name in ("angular_distance", "magnitude_difference")}
    new = require_name(table.names, f"{release}_source_id")
    pairs = table.read(measures, new, {"old": f"{earlier}_source_id"})
    pairs = pairs[~(pairs["magnitude_difference"].abs() > MAX_MAGNITUDE_DIFFERENCE)]
    return pairs.sort_values("angular_distance")[["old", "source_id"]].set_axis(
        ["old", "new"], axis=1
    )


def join_as_configured(
    stars: pd.DataFrame, positions: Sequence[PathLike], mapping: Mapping[str, Any]
) -> pd.DataFrame:
    """Join by position if ``mapping``, an entry of the config's ``tables``, asks for that."""
    if not mapping["match_arcsec"]:
        return stars
    spectra = read_positions(positions[0])
    return join_by_position(
        stars, spectra, arcsec=mapping["match_arcsec"], years=mapping["match_years"]
    )
