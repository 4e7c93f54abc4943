"""Gaia astrometry, and the parent catalogue whose gravities choose the giants."""

from collections.abc import Mapping, Sequence

import pandas as pd

from halotrace.errors import DataError, suggest
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.table import UserTable, id_column, open_table, require_name, with_ids
from halotrace.user_tables.units import in_our_units

REQUIRED = ("ra", "dec", "parallax", "parallax_error", "ruwe")
UNITS = {
    **dict.fromkeys(["ra", "dec"], "deg"),
    **dict.fromkeys(["ra_error", "dec_error", "parallax", "parallax_error"], "mas"),
    **dict.fromkeys(["pmra", "pmra_error", "pmdec", "pmdec_error"], "mas/yr"),
    **dict.fromkeys(["radial_velocity", "radial_velocity_error"], "km/s"),
    **{f"r_{at}_{kind}": "pc" for at in ("med", "lo", "hi") for kind in ("geo", "photogeo")},
    **dict.fromkeys(["distance", "distance_error", "distance_lo", "distance_hi"], "kpc"),
    **dict.fromkeys(["ruwe", "pmra_pmdec_corr"], ""),
}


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
        table = open_table(Source(str(path))).renamed(columns or {}, units or {})
        for name in (columns or {}).keys() - UNITS.keys():
            raise DataError(
                f"tables.astrometry maps '{name}', which is not used. {suggest(name, [*UNITS])}"
            )
        wanted = astrometry_columns(table, ("ra", "dec", *columns) if columns else REQUIRED)
        stars = table.read(wanted) if match_arcsec else _read_stars(table, wanted, id)
        return in_our_units(stars, table, UNITS, units or {})


def astrometry_columns(table: UserTable, required: Sequence[str] = REQUIRED) -> dict[str, str]:
    """A column named ``distance`` could be in any unit, so it counts only where it is required."""
    offered = [name for name in UNITS if not name.startswith("distance") and table.find(name)]
    return {name: name for name in UNITS if name in required or name in offered}


def read_positions(path: PathLike) -> pd.DataFrame:
    """``source_id``, ``ra`` and ``dec``; the last two only if the table has them."""
    with reading(path):
        table = open_table(Source(str(path)))
        return _read_stars(table, {name: name for name in ("ra", "dec") if table.find(name)})


def read_parent(path: PathLike) -> pd.DataFrame:
    """``source_id``, ``logg`` (or GSP-Spec's) and, if it is there, ``flag_cannon``."""
    with reading(path):
        table = open_table(Source(str(path)))
        columns = {"logg": require_name(table.names, "logg", "logg_gspspec")}
        if flag := table.find("flag_cannon"):
            columns["flag_cannon"] = flag
        return _read_stars(table, columns)


def _read_stars(
    table: UserTable, columns: Mapping[str, str], id: str | None = None
) -> pd.DataFrame:
    stars = with_ids(table.read(columns, require_name(table.names, id) if id else id_column(table)))
    if stars["source_id"].is_unique:
        return stars
    stars = stars.drop_duplicates(ignore_index=True)
    if not (clashes := stars["source_id"][stars["source_id"].duplicated()]).empty:
        raise DataError(
            f"the star {clashes.iloc[0]} has several rows that disagree. Keep one row per star."
        )
    return stars
