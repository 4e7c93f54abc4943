"""A user's table in any common format, with columns found however their names are spelt."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from halotrace.arrays import Floats
from halotrace.errors import DataError, suggest
from halotrace.labels import plain_name
from halotrace.tables.cells import tidy, to_ids, to_numbers
from halotrace.tables.files import Source
from halotrace.tables.formats import FITS, PARQUET, TEXT, VOTABLE
from halotrace.tables.text import Layout, find_layout, iter_text

ID_NAMES = (
    *("source_id", "gaia_dr3_id", "gaiadr3_source_id", "gaiaedr3_source_id", "dr3_source_id"),
    *("gaia_id", "source", "star_id", "id"),
)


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
        file = pq.ParquetFile(source.open())
        return UserTable(file.schema_arrow.names, lambda names: _columns(file.read(names)))
    if source.suffix in TEXT:
        return open_text(source, find_layout(source))
    raise DataError(
        f"'{source.suffix}' is not a format that halotrace reads. "
        "Save the table as .fits, .csv, .ecsv, .vot or .parquet."
    )


def open_text(source: Source, layout: Layout) -> UserTable:
    def fetch(names: Sequence[str]) -> Mapping[str, Any]:
        schema = pa.schema([(name, pa.string()) for name in names])
        table = pa.Table.from_batches(iter_text(source, layout, names), schema)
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
    from astropy.io import fits, votable
    from astropy.table import Table

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.filterwarnings("error", "File may have been truncated")
        if source.suffix in VOTABLE:
            with source.open() as stream:
                document = votable.parse(stream)
            if not (elements := list(document.iter_tables())):
                raise DataError("the VOTable holds no table. Export it again.")
            table = elements[0].to_table(use_names_over_ids=True)
            header = {param.name: param.value for param in elements[0].params}
        else:
            with fits.open(source.name if source.content is None else source.open()) as hdus:
                table = Table.read(hdus, unit_parse_strict="silent", mask_invalid=False)
                header = {**hdus[0].header, **table.meta}
    units = {name: str(table[name].unit or "") for name in table.colnames}
    return UserTable(table.colnames, lambda names: {n: table[n] for n in names}, header, units)


def with_ids(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that have an id, which can then be plain int64 (or text)."""
    known = table[table["source_id"].notna()].reset_index(drop=True)
    return known.astype({"source_id": "int64"}) if known["source_id"].dtype == "Int64" else known
