"""Gaia astrometry, and the parent catalogue whose gravities choose the giants."""

from collections.abc import Mapping

import pandas as pd

from halotrace.errors import DataError
from halotrace.tables.files import PathLike, Source, reading
from halotrace.tables.user import ID_NAMES, UserTable, open_table, require_name, with_ids

REQUIRED = ("ra", "dec", "parallax", "parallax_error", "ruwe")
UNITS = {
    **dict.fromkeys(["ra", "dec"], "deg"),
    **dict.fromkeys(["ra_error", "dec_error", "parallax", "parallax_error"], "mas"),
    **dict.fromkeys(["pmra", "pmra_error", "pmdec", "pmdec_error"], "mas/yr"),
    **dict.fromkeys(["radial_velocity", "radial_velocity_error"], "km/s"),
    **{f"r_{at}_{kind}": "pc" for at in ("med", "lo", "hi") for kind in ("geo", "photogeo")},
    **dict.fromkeys(["ruwe", "pmra_pmdec_corr"], ""),
}


def read_astrometry(path: PathLike) -> pd.DataFrame:
    """An export of ``gaia_source``: the columns of ``UNITS`` that it has, one row per star."""
    with reading(path):
        table = open_table(Source(str(path)))
        return _read_stars(table, astrometry_columns(table))


def astrometry_columns(table: UserTable) -> dict[str, str]:
    return {name: name for name in UNITS if name in REQUIRED or table.find(name)}


def read_parent(path: PathLike) -> pd.DataFrame:
    """``source_id``, ``logg`` (or GSP-Spec's) and, if it is there, ``flag_cannon``."""
    with reading(path):
        table = open_table(Source(str(path)))
        columns = {"logg": require_name(table.names, "logg", "logg_gspspec")}
        if flag := table.find("flag_cannon"):
            columns["flag_cannon"] = flag
        return _read_stars(table, columns)


def _read_stars(table: UserTable, columns: Mapping[str, str]) -> pd.DataFrame:
    stars = with_ids(table.read(columns, require_name(table.names, *ID_NAMES)))
    if stars["source_id"].is_unique:
        return stars
    stars = stars.drop_duplicates(ignore_index=True)
    if not (clashes := stars["source_id"][stars["source_id"].duplicated()]).empty:
        raise DataError(
            f"the star {clashes.iloc[0]} has several rows that disagree. Keep one row per star."
        )
    return stars
