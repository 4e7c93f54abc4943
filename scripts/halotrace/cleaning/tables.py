"""Tables as pandas, astropy, NumPy and Arrow hand them over, made into plain data frames."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from halotrace.arrays import Bools, Ids
from halotrace.cleaning.astrometry import require_plausible_astrometry
from halotrace.cleaning.cells import as_arrow, is_text, to_text
from halotrace.cleaning.ids import find_id_column, to_ids, without_null_ids
from halotrace.cleaning.label_columns import find_error, find_labels
from halotrace.cleaning.names import find_name
from halotrace.cleaning.quantities import (
    ASTROMETRY,
    Quantity,
    clean_column,
    quantity_of,
    require_units_of_errors,
)
from halotrace.cleaning.units import split_unit, tidy_unit
from halotrace.errors import DataError
from halotrace.labels import chemical_labels

log = logging.getLogger("halotrace")

TableLike = Any
"""A data frame, an astropy table, a structured array, an Arrow table or a dict of columns."""


def clean_table(table: TableLike) -> pd.DataFrame:
    """A table of stars as the science takes it, with every row and a new index from 0.

    Astrometry, ``source_id``, ``snr`` and ``cluster`` get our names whatever their letter case,
    and an abundance's error is named ``e_<label>``. Known quantities become float64 in our units,
    with NaN for masked cells, sentinels and impossible values. Columns of arrays are left out.
    """
    columns = columns_of(table)
    ours = (*ASTROMETRY, "source_id", "snr", "cluster")
    renamed = {find_name(columns, name): name for name in ours}
    for label in chemical_labels(columns):
        renamed.setdefault(find_error(list(columns), label), f"e_{label}")
    cleaned: dict[str, Any] = {}
    headings = {}
    units = {}
    for heading, cells in columns.items():
        if getattr(cells, "ndim", 1) != 1:
            continue
        name = renamed.get(heading, heading)
        headings[name] = heading
        units[name] = unit_of(cells, heading)
        if name == "source_id":
            cleaned[name] = _ids_as_given(as_arrow(cells), heading)
        elif quantity_of(name) != Quantity() or name == "snr":
            cleaned[name] = clean_column(cells, name, unit=units[name], heading=heading)
        else:
            cleaned[name] = _other_column(cells, name)
    stars = pd.DataFrame(cleaned)
    require_units_of_errors(units, headings)
    require_plausible_astrometry(stars, [name for name in units if units[name]], headings)
    return stars


def clean_astrometry(table: TableLike) -> pd.DataFrame:
    """``clean_table`` for the ids and the astrometry alone, whatever the other columns hold."""
    columns = columns_of(table)
    found = (find_name(columns, name) for name in ("source_id", *ASTROMETRY))
    wanted = {name: columns[name] for name in found if name}
    return clean_table(wanted) if wanted else pd.DataFrame(index=range(len(index_of(table))))


def clean_labels(table: TableLike) -> pd.DataFrame:
    """The labels of a table, and then their errors as ``e_<label>``: float64, with a new index.

    Every row is kept, with NaN for a missing value. Ids, row counters, positions, flags and text
    are left out. A label without a unit may be on any scale, since a model returns it on that one.
    """
    columns = columns_of(table)
    labels = find_labels(list(columns), lambda names: {name: columns[name] for name in names})
    if not labels:
        raise DataError(f"None of the columns {list(columns)} holds a label. Add Teff, say.")
    headings = {name: name for name in labels}
    for name in labels:
        if error := find_error(list(columns), name):
            headings[f"e_{name}"] = error
    left_out = [name for name in columns if name not in headings.values()]
    if left_out:
        log.warning("Not taken as labels: %s", ", ".join(left_out))
    units = {name: unit_of(columns[heading], heading) for name, heading in headings.items()}
    require_units_of_errors(units, headings)
    cleaned = {}
    for name, heading in headings.items():
        cleaned[name] = clean_column(
            columns[heading], name, unit=units[name], heading=heading, any_scale=not units[name]
        )
    return pd.DataFrame(cleaned)


def clean_ids(cells: Any, name: str = "source_id") -> Ids:
    """int64 or text ids, of which none may be missing."""
    ids = to_ids(as_arrow(cells), name)
    if ids.isna().any():
        raise DataError(f"{ids.isna().sum()} rows have no '{name}'. Fill it in, or remove them.")
    return ids.to_numpy(dtype=np.int64 if ids.dtype == "Int64" else object)


def index_of(table: TableLike) -> "pd.Index[Any]":
    """The index that a result with a row for each of the table's should have."""
    if isinstance(table, pd.DataFrame):
        return table.index
    return pd.RangeIndex(len(next(iter(columns_of(table).values()))))


def distinct_rows(table: TableLike) -> Bools:
    """For each id, the first row with the highest ``snr``; and every row that has no id."""
    columns = columns_of(table)
    count = len(index_of(table))
    name = _id_name(columns)
    if name is None:
        return np.ones(count, dtype=bool)
    try:
        ids = without_null_ids(to_ids(as_arrow(columns[name]), name))
    except DataError:
        # Rounded ids cannot tell stars apart.
        return np.ones(count, dtype=bool)
    snr = find_name(columns, "snr")
    merit = clean_column(columns[snr], "snr") if snr else np.zeros(count)
    ranked = ids.iloc[np.argsort(-merit, kind="stable")]
    return (~ranked.duplicated().sort_index() | ids.isna()).to_numpy()


def _id_name(columns: Mapping[str, Any]) -> str | None:
    return find_id_column(list(columns), lambda names: {n: columns[n][:1000] for n in names})


def one_row_per_star(table: TableLike) -> pd.DataFrame:
    """``clean_table``, with each star once and a ``source_id`` for each.

    Of a star's rows, the first with the highest ``snr`` is kept. Rows are of one star if they have
    the same id, or have none and are alike in every column. Without ``source_id``, a data frame's
    index serves if it has no repeats, and otherwise the row number. A row whose ``source_id`` is
    missing is left out. The index is the row's number in ``table``.
    """
    stars = clean_table(table)
    repeated = ~distinct_rows(stars)
    if _id_name(columns_of(stars)) is None:
        repeated = stars.duplicated().to_numpy()
    if "source_id" not in stars:
        index = index_of(table)
        stars.insert(
            0, "source_id", index if index.is_unique and index.nlevels == 1 else stars.index
        )
    nameless = stars["source_id"].isna()
    if repeated.any() or nameless.any():
        log.warning(
            "Left out: %d repeated rows of a star, and %d rows without a source_id",
            repeated.sum(), nameless.sum(),
        )  # fmt: skip
    stars = stars[~repeated & ~nameless]
    return stars.astype({"source_id": "int64"}) if stars["source_id"].dtype == "Int64" else stars


def columns_of(table: TableLike) -> dict[str, Any]:
    """Each column by its name, as the table holds it. A ``SkyCoord`` becomes its components."""
    columns: dict[str, Any]
    if isinstance(table, pd.Series) and isinstance(table.name, str):
        table = table.to_frame()
    if isinstance(table, pd.DataFrame):
        if table.columns.has_duplicates:
            twice = table.columns[table.columns.duplicated()][0]
            raise DataError(f"The table has the column '{twice}' twice. Remove one.")
        columns = {str(name): cells for name, cells in table.items()}
        level = find_name(map(str, table.index.names), "source_id")
        if level and not find_name(columns, "source_id"):
            columns = {"source_id": table.index.get_level_values(level), **columns}
    elif isinstance(table, Mapping):
        columns = {str(name): cells for name, cells in table.items()}
    elif hasattr(table, "icrs"):
        columns = {"coordinates": table}
    else:
        columns = {name: table[name] for name in _column_names(table)}
    for name, cells in list(columns.items()):
        if hasattr(cells, "icrs"):
            columns = _components(columns.pop(name).icrs) | columns
        elif isinstance(cells, list | pd.Series) and hasattr(next(iter(cells), None), "to_value"):
            from astropy.units import Quantity as WithUnit

            columns[name] = WithUnit(list(cells))
    try:
        lengths = {len(cells) for cells in columns.values()}
    except TypeError:
        lengths = set()
    if len(lengths) != 1:
        raise DataError("The table needs columns of one length, with a row for each star.")
    return columns


def unit_of(cells: Any, heading: str) -> str:
    """The unit that a column carries, or that its heading has in brackets."""
    # A series gives its index's entries as attributes.
    carried = None if isinstance(cells, pd.Series | pd.Index) else getattr(cells, "unit", None)
    return tidy_unit(carried) or split_unit(heading)[1]


def _column_names(table: TableLike) -> list[str]:
    names = (
        getattr(table, "colnames", None)
        or getattr(table, "column_names", None)
        or getattr(getattr(table, "dtype", None), "names", None)
    )
    if not names:
        raise DataError(
            f"A {type(table).__name__} has no named columns. Give a data frame or an astropy table."
        )
    return list(names)


def _components(sky: Any) -> dict[str, Any]:
    columns = {"ra": sky.ra, "dec": sky.dec}
    if sky.distance.unit.is_equivalent("kpc"):
        columns["distance"] = sky.distance
    if motion := sky.data.differentials.get("s"):
        # astropy gives zeros for the components that were never set.
        kind = type(motion).__name__
        if not kind.startswith("Radial"):
            columns |= {"pmra": sky.pm_ra_cosdec, "pmdec": sky.pm_dec}
        if not kind.startswith("Unit"):
            columns["radial_velocity"] = sky.radial_velocity
    return columns


def _ids_as_given(column: pa.Array, name: str) -> "pd.Series[Any]":
    """Text stays text, so that results can be joined to the caller's table."""
    if is_text(column):
        return to_text(column)
    ids = without_null_ids(to_ids(column, name))
    return ids.astype("int64") if ids.dtype == "Int64" and not ids.hasnans else ids


def _other_column(cells: Any, name: str) -> Any:
    """Whole numbers with gaps stay whole, since they may be ids."""
    try:
        column = as_arrow(cells)
    except (ValueError, pa.ArrowException):
        # Objects that Arrow does not know are of no use to the science, and stay as they are.
        return pd.Series(list(cells))
    if is_text(column):
        return to_text(column)
    if pa.types.is_floating(column.type):
        return clean_column(column, name)
    if pa.types.is_integer(column.type) and column.null_count:
        return column.cast(pa.int64()).to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return column.to_pandas()
