"""Spectra in tables: a row per star with arrays in its cells, or a row per pixel."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from halotrace.arrays import Floats, Ids
from halotrace.errors import DataError
from halotrace.lines import RVS_WAVELENGTH
from halotrace.spectra.batches import (
    ERROR_NAMES,
    WAVELENGTH_NAMES,
    as_float32,
    in_angstrom,
    iter_rows,
    require_ids,
)
from halotrace.spectra.collection import Spectra
from halotrace.tables.files import Source
from halotrace.tables.parquet import read_metadata
from halotrace.user_tables.cells import is_text, to_numbers
from halotrace.user_tables.table import (
    ID_NAMES,
    UserTable,
    find_name,
    open_table,
    open_text,
    require_name,
)
from halotrace.user_tables.text import find_layout, iter_text


def iter_text_spectra(source: Source) -> Iterator[Spectra]:
    """Gaia's bulk files, and DataLink's CSV and ECSV in both of their structures."""
    layout = find_layout(source)
    columns = _spectrum_columns(layout.names)
    first_flux = layout.first_row[layout.names.index(columns["flux"])] if layout.first_row else ""
    if "wavelength" in columns and not first_flux.startswith(("[", "(")):
        yield from _iter_pixel_rows(open_text(source, layout), columns, source)
    else:
        yield from _iter_star_rows(iter_text(source, layout, list(columns.values())), columns)


def iter_table_spectra(source: Source) -> Iterator[Spectra]:
    """FITS and VOTable, in both structures."""
    table = open_table(source)
    columns = _spectrum_columns(table.names)
    cells = table.fetch(list(columns.values()))
    flux, error = cells[columns["flux"]], cells[columns["error"]]
    if flux.ndim == 1 and flux.dtype != object:
        yield from _iter_pixel_rows(table, columns, source)
        return
    ids = require_ids(cells[columns["id"]]) if "id" in columns else None
    grid = None
    if (name := columns.get("wavelength")) and len(flux):
        grid = in_angstrom(np.stack(cells[name]), name, table.units[name])
    if flux.ndim == 1 and len(flux):
        flux, error = _stack_ragged([flux, error])
    if len(flux):
        yield from iter_rows(flux, error, ids, grid)


def iter_parquet_spectra(source: Source) -> Iterator[Spectra]:
    """Parquet in both structures, the workflow's own stores among them."""
    with source.open() as stream:
        file = pq.ParquetFile(stream)
        columns = _spectrum_columns(file.schema_arrow.names)
        if pa.types.is_floating(file.schema_arrow.field(columns["flux"]).type):
            yield from _iter_pixel_rows(open_table(source), columns, source)
            return
        stored = read_metadata(source.name).get("wavelength") if source.content is None else None
        grid = None if stored is None else np.array(stored, dtype=float)
        batches = file.iter_batches(256, columns=list(columns.values()))
        yield from _iter_star_rows(batches, columns, grid)


def _spectrum_columns(names: list[str]) -> dict[str, str]:
    columns = {
        "flux": require_name(names, "flux"),
        "error": require_name(names, *ERROR_NAMES),
        "id": find_name(names, *ID_NAMES),
        "wavelength": find_name(names, *WAVELENGTH_NAMES),
    }
    return {role: name for role, name in columns.items() if name}


def _iter_star_rows(
    batches: Iterable[pa.RecordBatch], columns: dict[str, str], grid: Floats | None = None
) -> Iterator[Spectra]:
    start = 0
    for batch in batches:
        if is_text(batch[0]):
            batch = batch.filter(np.any([pc.binary_length(cells) for cells in batch], axis=0))
        if not len(batch):
            continue
        flux, error = (_split_cells(batch[columns[role]], role) for role in ("flux", "error"))
        pixels = _usual_length(flux[1]) if grid is None else grid.size
        if name := columns.get("wavelength"):
            grid = in_angstrom(_stack(*_split_cells(batch[name], name, "float64"), pixels), name)
        ids = require_ids(batch[columns["id"]]) if "id" in columns else None
        for spectra in iter_rows(_stack(*flux, pixels), _stack(*error, pixels), ids, grid):
            grid = spectra.wavelength
            offset_ids = spectra.source_id + start if ids is None else spectra.source_id
            yield Spectra(offset_ids, grid, spectra.flux, spectra.flux_error, ids is None)
        start += len(batch)


def _split_cells(cells: pa.Array, name: str, dtype: str = "float32") -> tuple[Floats, Any]:
    """Every value of a column of arrays, and the length of each array."""
    if is_text(cells):
        cells = pc.ascii_trim_whitespace(cells)
        opened = pc.match_substring_regex(cells, r"^[\[(]")
        closed = pc.or_(pc.ends_with(cells, "]"), pc.ends_with(cells, ")"))
        if pc.any(pc.and_not(opened, closed)).as_py():
            raise DataError("an array is cut short: the file is truncated. Download it again.")
        if not pc.any(opened).as_py() and pc.any(pc.match_substring_regex(cells, r"\d")).as_py():
            raise DataError("there is no column 'wavelength'. Add it, or give flux as arrays.")
        cells = pc.split_pattern(pc.ascii_trim(cells, "[]()"), ",")
    lengths = np.array(pc.list_value_length(cells).fill_null(0))
    values = cells.flatten()
    try:
        return np.asarray(values.cast(dtype, safe=False)), lengths
    except pa.ArrowInvalid:
        # Spaces, or null or nothing for a missing pixel: rarer, and slower to parse.
        return to_numbers(values, name), lengths


def _usual_length(lengths: Any) -> int:
    arrays = lengths[lengths > 1]
    if not arrays.size or RVS_WAVELENGTH.size in arrays:
        return RVS_WAVELENGTH.size
    return int(np.bincount(arrays).argmax())


def _stack(values: Floats, lengths: Any, pixels: int) -> Floats:
    """(stars, pixels). A star whose array has another length is left wholly missing."""
    whole = lengths == pixels
    if whole.all():
        return values.reshape(-1, pixels)
    rows = np.full((len(lengths), pixels), np.nan, dtype=values.dtype)
    rows[whole] = values[np.repeat(whole, lengths)].reshape(-1, pixels)
    return rows


def _stack_ragged(columns: list[Any]) -> list[Floats]:
    cells = [[as_float32(cell).ravel() for cell in column] for column in columns]
    lengths = [np.array([cell.size for cell in column]) for column in cells]
    pixels = _usual_length(lengths[0])
    return [_stack(np.concatenate(c), n, pixels) for c, n in zip(cells, lengths, strict=True)]


def _iter_pixel_rows(
    table: UserTable, columns: dict[str, str], source: Source
) -> Iterator[Spectra]:
    name = require_name(table.names, *WAVELENGTH_NAMES)
    roles = {role: columns[role] for role in ("wavelength", "flux", "error")}
    rows = table.read(roles, columns.get("id"))
    if rows.empty:
        return
    rows["wavelength"] = in_angstrom(rows["wavelength"], name, table.units.get(name, ""))
    ids = require_ids(pa.array(rows["source_id"])) if "id" in columns else _lone_id(table, source)
    for star, pixels in rows.groupby(
        np.broadcast_to(0 if ids is None else ids, len(rows)), sort=False
    ):
        grid, flux, error = pixels.sort_values("wavelength")[list(roles)].to_numpy().T
        _require_whole(grid)
        ids_of_star = None if ids is None else np.array([star], dtype=ids.dtype)
        yield from iter_rows(flux[None], error[None], ids_of_star, grid)


def _lone_id(table: UserTable, source: Source) -> Ids | None:
    """The id of a one-star file, from its header or else a Gaia id in its name."""
    if key := find_name(map(str, table.header), "source_id"):
        return require_ids(np.array([table.header[key]]), key)
    found = re.findall(r"(?<!\d)\d{10,19}(?!\d)", PurePath(source.name).name)
    return require_ids(np.array(found)) if len(found) == 1 else None


def _require_whole(grid: Floats) -> None:
    if not pd.Index(grid).is_unique:
        raise DataError("a star has a wavelength twice. Remove the repeats, or add source_id.")
    rvs = RVS_WAVELENGTH
    if grid.size < rvs.size and np.allclose(grid, rvs[: grid.size], atol=1e-3, rtol=0):
        raise DataError(
            f"an RVS spectrum stops after {grid.size} of {rvs.size} pixels: the file is "
            "truncated. Download it again."
        )
