"""Gaia astrometry, and the parent catalogue whose gravities choose the giants."""

from collections.abc import Mapping, Sequence

import pandas as pd

from halotrace.cleaning.names import require_name
from halotrace.cleaning.quantities import ASTROMETRY
from halotrace.errors import DataError, suggest
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.columns import UserTable
from halotrace.user_tables.table import id_column, open_table, with_ids

REQUIRED = ("ra", "dec", "parallax", "parallax_error", "ruwe")
UNITS = {name: quantity.unit for name, quantity in ASTROMETRY.items()}


def read_astrometry(
    path: PathLike,
    *,
    id: str | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    match_arcsec: float | None = None,
) -> pd.DataFrame:
    """The columns of ``UNITS`` that the table has, one row per star.

    The options are the config's ``tables.astrometry``. Without ``columns``, the table is to be an
    export of ``gaia_source``.
    """
    with reading(path):
        table = open_table(Source(str(path))).renamed(columns or {})
        unused = [name for name in [*(columns or ()), *(units or ())] if name not in UNITS]
        if unused:
            raise DataError(
                f"tables.astrometry maps '{unused[0]}', which is not used. "
                f"{suggest(unused[0], [*UNITS])}"
            )
        wanted = astrometry_columns(table, ("ra", "dec", *columns) if columns else REQUIRED)
        if match_arcsec:
            return table.read(wanted, units=units)
        ids = (
            require_name(table.names, id) if id else id_column(table, None, "tables.astrometry.id")
        )
        return _one_row_each(table.read(wanted, ids, units=units))


def astrometry_columns(table: UserTable, required: Sequence[str] = REQUIRED) -> dict[str, str]:
    """A column named ``distance`` could be in any unit, so it counts only where it is required."""
    offered = [name for name in UNITS if not name.startswith("distance") and table.find(name)]
    return {name: name for name in UNITS if name in required or name in offered}


def read_positions(path: PathLike) -> pd.DataFrame:
    """``source_id``, ``ra`` and ``dec``; the last two only if the table has them."""
    with reading(path):
        table = open_table(Source(str(path)))
        columns = {name: name for name in ("ra", "dec") if table.find(name)}
        return _one_row_each(table.read(columns, id_column(table)))


def read_parent(path: PathLike) -> pd.DataFrame:
    """``source_id``, ``logg`` (or GSP-Spec's) and, if it is there, ``flag_cannon``."""
    with reading(path):
        table = open_table(Source(str(path)))
        columns = {"logg": require_name(table.names, "logg", "logg_gspspec")}
        if flag := table.find("flag_cannon"):
            columns["flag_cannon"] = flag
        return _one_row_each(table.read(columns, id_column(table)))


def _one_row_each(rows: pd.DataFrame) -> pd.DataFrame:
    stars = with_ids(rows)
    if stars["source_id"].is_unique:
        return stars
    stars = stars.drop_duplicates(ignore_index=True)
    clashes = stars["source_id"][stars["source_id"].duplicated()]
    if not clashes.empty:
        raise DataError(
            f"the star {clashes.iloc[0]} has several rows that disagree. Keep one row per star."
        )
    return stars
