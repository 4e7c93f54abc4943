"""Opening a user's table in any common format, and finding its ids."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from halotrace.cleaning.cells import as_arrow, to_text
from halotrace.cleaning.ids import find_id_column, is_named_as_id, possible_id_columns
from halotrace.errors import DataError
from halotrace.tables.files import Source
from halotrace.tables.formats import FITS, FIXED_WIDTH, PARQUET, TEXT, VOTABLE
from halotrace.tables.parquet import metadata_of
from halotrace.user_tables.columns import UserTable, row_limit
from halotrace.user_tables.layout import Layout, find_layout, fixed_width_format
from halotrace.user_tables.text import iter_text

log = logging.getLogger("halotrace")

_MEDIUM = re.compile(
    r"(?i)(wavelengths?|medium)\b.{0,25}\b(air(?!.?mass)|vacuum)\b|\b(air|vacuum) wavelength"
)


def open_table(source: Source) -> UserTable:
    """Open FITS, VOTable, Parquet, ECSV, a journal's or IPAC's table, or delimited text."""
    if source.suffix in PARQUET:
        return open_parquet(pq.ParquetFile(source.open()))
    if source.suffix not in (*FITS, *VOTABLE, *TEXT, *FIXED_WIDTH):
        raise DataError(
            f"'{source.suffix}' is not a format that halotrace reads. "
            "Save the table as .fits, .csv, .ecsv, .vot or .parquet."
        )
    if source.suffix not in FITS + VOTABLE and not fixed_width_format(source):
        layout = find_layout(source)
        log.info("%s: %s", source.name, layout.describe())
        return open_text(source, layout)
    # astropy takes a quarter of a second to import, which jobs on other formats are spared.
    from halotrace.user_tables.astropy_formats import open_with_astropy

    return open_with_astropy(source)


def open_parquet(file: pq.ParquetFile) -> UserTable:
    """Units may be in astropy's header, in halotrace's, or in each field's metadata."""

    def fetch(names: Sequence[str]) -> Mapping[str, Any]:
        limit = row_limit.get()
        if limit is None or not file.metadata.num_rows:
            return _columns(file.read(names))
        return _columns(next(file.iter_batches(limit, columns=names)))

    schema = file.schema_arrow
    units = dict(metadata_of(schema).get("units", {}))
    for column in schema:
        about = column.metadata or {}
        if unit := about.get(b"unit", about.get(b"units")):
            units[column.name] = unit.decode()
    table = UserTable(schema.names, fetch, units=units)
    header = (schema.metadata or {}).get(b"table_meta_yaml")
    return _with_astropy_header(table, header.decode().splitlines()) if header else table


def open_text(source: Source, layout: Layout) -> UserTable:
    def fetch(names: Sequence[str]) -> Mapping[str, Any]:
        batches = []
        for batch in iter_text(source, layout, names):
            batches.append(batch)
            if row_limit.get():
                break
        schema = pa.schema([(name, pa.string()) for name in names])
        return _columns(pa.Table.from_batches(batches, schema)[: row_limit.get()])

    units = dict(zip(layout.names, layout.units, strict=False))
    table = UserTable(layout.names, fetch, units=units, decimal_mark=layout.decimal_mark)
    if layout.is_ecsv:
        return _with_astropy_header(table, layout.comments[1:])
    medium = _MEDIUM.search("\n".join(layout.comments))
    return replace(table, header={"medium": medium[0]}) if medium else table


def _columns(table: pa.Table | pa.RecordBatch) -> Mapping[str, Any]:
    return dict(zip(table.column_names, table.columns, strict=True))


def _with_astropy_header(table: UserTable, lines: Sequence[str]) -> UserTable:
    """Apply the YAML that astropy writes into ECSV and Parquet, and its columns of masks."""
    from astropy.table.meta import YamlParseError, get_header_from_yaml

    try:
        header = get_header_from_yaml(lines)
    except YamlParseError:
        raise DataError("its header is not valid YAML. Export the file again.") from None
    masked = {name for name in table.names if f"{name}.mask" in table.names}

    def fetch(names: Sequence[str]) -> Mapping[str, Any]:
        hidden = [name for name in names if name in masked]
        cells = dict(table.fetch([*names, *(f"{name}.mask" for name in hidden)]))
        for name in hidden:
            mask = as_arrow(cells[f"{name}.mask"])
            # The masks of arrays are for the reader of spectra.
            if not pa.types.is_nested(mask.type):
                cells[name] = pc.if_else(mask.cast(pa.bool_()), None, as_arrow(cells[name]))
        return {name: cells[name] for name in names}

    described = {column["name"]: column for column in header["datatype"]}
    return replace(
        table,
        names=[name for name in table.names if name.removesuffix(".mask") not in masked - {name}],
        fetch=fetch,
        header=dict(header.get("meta") or {}),
        units={name: column.get("unit", "") for name, column in described.items()},
        notes={name: str(column.get("description", "")) for name, column in described.items()},
    )


def find_ids(table: UserTable, setting: str = "") -> str | None:
    """The column of ids; None if no column could be one.

    A table whose ids may be under an unusual name is refused, and ``setting`` offered to name it.
    """
    name = find_id_column(table.names, table.peek)
    if name is not None:
        return name
    possible = possible_id_columns(table.names, table.peek)
    if possible:
        remedy = f"Set {setting}" if setting else "Rename the one meant to source_id"
        raise DataError(
            f"no column has a usual name for ids, but {', '.join(map(repr, possible[:5]))} could "
            f"hold them. {remedy}."
        )
    return None


def ids_of_spectra(table: UserTable) -> str | None:
    """The column of ids in a file of spectra, where no setting can name one.

    A lone column of distinct names or long numbers is taken for the ids, whatever it is called.
    """
    name = find_id_column(table.names, table.peek)
    if name is not None:
        return name
    possible = possible_id_columns(table.names, table.peek)
    named = list(filter(is_named_as_id, possible))
    if not named and possible:
        cells = table.peek(possible)
        named = [name for name in possible if to_text(as_arrow(cells[name])).str.len().min() > 3]
    if len(named) > 1:
        raise DataError(f"any of {named[:5]} could be the ids. Rename one to source_id.")
    return named[0] if named else None


def id_column(table: UserTable, kind: str | None = None, setting: str = "") -> str:
    """``find_ids`` for a table that needs ids, preferring a column named for their ``kind``:
    a Gaia release, or ``apogee``."""
    name = None
    if kind:
        name = table.find(
            f"{kind}_source_id", f"gaia{kind}_source_id", f"gaia_{kind}_id", f"{kind}_id",
            f"source_id_{kind}", f"gaia_{kind}",
        )  # fmt: skip
    name = name or find_ids(table, setting)
    if name is None:
        remedy = f"Add it, or set {setting}" if setting else "Add it"
        raise DataError(f"there is no column 'source_id', nor another that names stars. {remedy}.")
    return name


def with_ids(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that have an id, which can then be plain int64 (or text)."""
    nameless = table["source_id"].isna()
    if nameless.any():
        log.warning("%d of %d rows have no id, and are left out", nameless.sum(), len(table))
    known = table[~nameless].reset_index(drop=True)
    return known.astype({"source_id": np.int64}) if known["source_id"].dtype == "Int64" else known
