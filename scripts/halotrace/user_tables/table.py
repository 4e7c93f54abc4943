"""A user's table in any common format, with columns found however their names are spelt."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from halotrace.arrays import Floats
from halotrace.errors import DataError, suggest
from halotrace.labels import plain_name
from halotrace.tables.files import Source, open_fits
from halotrace.tables.formats import FITS, PARQUET, TEXT, VOTABLE
from halotrace.user_tables.cells import tidy, to_ids, to_numbers
from halotrace.user_tables.text import Layout, find_layout, iter_text

ID_NAMES = (
    *("source_id", "gaia_dr3_id", "gaiadr3_source_id", "gaiaedr3_source_id", "dr3_source_id"),
    *("gaia_id", "source", "star_id", "id", "gaia_dr3"),
)
_TRIAL_ROWS = 200
_rows: ContextVar[int | None] = ContextVar("rows", default=None)


@contextmanager
def first_rows_only() -> Iterator[None]:
    """Within this, tables end after a few rows, so that a reader can be tried quickly."""
    token = _rows.set(_TRIAL_ROWS)
    try:
        yield
    finally:
        _rows.reset(token)


def find_name(names: Iterable[str], *options: str) -> str | None:
    """The name that matches the earliest option, exactly or else without case and punctuation."""
    names = list(names)
    for option in options:
        matches = [name for name in names if name == option] or [
            name for name in names if plain_name(name) == plain_name(option)
        ]
        if len(matches) > 1:
            raise DataError(f"the columns {matches} could each be '{option}'. Rename all but one.")
        if matches:
            return matches[0]
    return None


def require_name(names: Iterable[str], *options: str) -> str:
    names = list(names)
    if name := find_name(names, *options):
        return name
    hint = suggest(options[0], names[:400])[:300]
    raise DataError(f"there is no column '{options[0]}'. Add it, or rename the one meant. {hint}")


@dataclass
class UserTable:
    """``fetch`` reads columns by their names in the file. Use within ``files.reading``."""

    names: list[str]
    fetch: Callable[[Sequence[str]], Mapping[str, Any]]
    header: Mapping[str, Any] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    decimal_comma: bool = False

    def find(self, *options: str) -> str | None:
        return find_name(self.names, *options)

    def read(
        self,
        numbers: Mapping[str, str],
        ids: str | None = None,
        texts: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """The columns ``numbers`` (our name to the file's) as float64, and ``ids`` as source_id.

        Ids and ``texts`` are nullable. In text, rows with all these columns empty are left out.
        """
        asked = [*numbers.values(), *(texts or {}).values()]
        if len(missing := [name for name in dict.fromkeys(asked) if not self.find(name)]) > 1:
            raise DataError(
                f"there is no column {', '.join(map(repr, missing))}. "
                "Add them, or rename those meant."
            )
        found = {ours: require_name(self.names, theirs) for ours, theirs in numbers.items()}
        words = {ours: require_name(self.names, theirs) for ours, theirs in (texts or {}).items()}
        wanted = [*found.values(), *words.values(), *([ids] if ids else [])]
        cells = self.fetch(list(dict.fromkeys(wanted)))
        columns: dict[str, Any] = {"source_id": to_ids(as_arrow(cells[ids]), ids)} if ids else {}
        for ours, name in found.items():
            columns[ours] = self.numbers(cells[name], name)
        for ours, name in words.items():
            columns[ours] = pd.Series(
                tidy(as_arrow(cells[name]).cast(pa.string())).to_pandas(), dtype="str"
            )
        return pd.DataFrame(columns)

    def renamed(self, columns: Mapping[str, str], units: Mapping[str, str]) -> "UserTable":
        """The table with our names for its ``columns``, and with these ``units`` for them."""
        found = {ours: require_name(self.names, theirs) for ours, theirs in columns.items()}
        taken = {*map(plain_name, [*found, *found.values()])}
        others = [name for name in self.names if plain_name(name) not in taken]
        theirs = found | {name: name for name in others}

        def fetch(names: Sequence[str]) -> Mapping[str, Any]:
            cells = self.fetch(list(dict.fromkeys(theirs[name] for name in names)))
            return {name: cells[theirs[name]] for name in names}

        known = {ours: self.units.get(name, "") for ours, name in theirs.items()}
        given = {require_name(theirs, name): unit for name, unit in units.items()}
        return replace(self, names=[*found, *others], fetch=fetch, units=known | given)

    def numbers(self, cells: Any, name: str) -> Floats:
        return to_numbers(as_arrow(cells), name, decimal_comma=self.decimal_comma)


def as_arrow(cells: Any) -> pa.Array:
    """A column from NumPy, astropy or Arrow, with masked cells as nulls."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if isinstance(cells, pa.Array):
        return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
    values = np.asarray(cells)
    values = values.astype(str if values.dtype.kind in "SO" else values.dtype.newbyteorder("="))
    return pa.array(values, mask=np.ma.getmaskarray(cells))


def open_table(source: Source) -> UserTable:
    """Open FITS, VOTable, Parquet or delimited text (ECSV too), gzipped or not."""
    if source.suffix in FITS + VOTABLE:
        return _open_with_astropy(source)
    if source.suffix in PARQUET:
        return _open_parquet(pq.ParquetFile(source.open()))
    if source.suffix in TEXT:
        return open_text(source, find_layout(source))
    raise DataError(
        f"'{source.suffix}' is not a format that halotrace reads. "
        "Save the table as .fits, .csv, .ecsv, .vot or .parquet."
    )


def id_column(table: UserTable, kind: str | None = None) -> str:
    """The column of ids, preferring one named for their ``kind``: a Gaia release, or ``apogee``."""
    named = [f"{kind}_source_id", f"gaia{kind}_source_id", f"gaia_{kind}_id", f"{kind}_id"]
    return table.find(*named * bool(kind)) or require_name(table.names, *ID_NAMES, "APOGEE_ID")


def _open_parquet(file: pq.ParquetFile) -> UserTable:
    def fetch(names: Sequence[str]) -> Mapping[str, Any]:
        groups = range(file.num_row_groups)[: _rows.get() and 1]
        return _columns(file.read_row_groups(groups, names)[: _rows.get()])

    return UserTable(file.schema_arrow.names, fetch)


def open_text(source: Source, layout: Layout) -> UserTable:
    def fetch(names: Sequence[str]) -> Mapping[str, Any]:
        schema = pa.schema([(name, pa.string()) for name in names])
        table = pa.Table.from_batches(
            islice(iter_text(source, layout, names), _rows.get() and 1), schema
        )
        filled = np.any([pc.utf8_length(pc.utf8_trim_whitespace(c)) for c in table], axis=0)
        return _columns(table.filter(filled))

    table = UserTable(layout.names, fetch, decimal_comma=layout.delimiter == ";")
    if layout.comments and layout.comments[0].strip().startswith("%ECSV"):
        from astropy.table.meta import YamlParseError, get_header_from_yaml

        try:
            header = get_header_from_yaml(layout.comments[1:])
        except YamlParseError:
            raise DataError("the ECSV header is not valid YAML. Export the file again.") from None
        table.header = dict(header.get("meta") or {})
        table.units = {item["name"]: item.get("unit", "") for item in header.get("datatype", [])}
    return table


def _columns(table: pa.Table) -> Mapping[str, Any]:
    return dict(zip(table.column_names, table.columns, strict=True))


def _open_with_astropy(source: Source) -> UserTable:
    # astropy takes half a second to import, which jobs on other formats are spared.
    from astropy.io import votable
    from astropy.table import Table

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if source.suffix in VOTABLE:
            with source.open() as stream:
                document = votable.parse(stream)
            if not (elements := list(document.iter_tables())):
                raise DataError("the VOTable holds no table. Export it again.")
            table = elements[0].to_table(use_names_over_ids=True)
            header = {param.name: param.value for param in elements[0].params}
        else:
            with open_fits(source) as hdus:
                table = Table.read(hdus, unit_parse_strict="silent", mask_invalid=False)
                header = {**hdus[0].header, **table.meta}
    rows = _rows.get()
    units = {name: str(table[name].unit or "") for name in table.colnames}
    return UserTable(
        table.colnames, lambda names: {n: table[n][:rows] for n in names}, header, units
    )


def with_ids(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that have an id, which can then be plain int64 (or text)."""
    known = table[table["source_id"].notna()].reset_index(drop=True)
    return known.astype({"source_id": "int64"}) if known["source_id"].dtype == "Int64" else known
