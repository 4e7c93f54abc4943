"""Spectra in tables: a row per star with arrays in its cells, or a row per pixel."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from halotrace.arrays import Floats, Ids
from halotrace.cleaning.cells import as_arrow, is_text, to_numbers
from halotrace.cleaning.ids import find_id_column
from halotrace.cleaning.names import require_name
from halotrace.cleaning.spectra import plain_pixels
from halotrace.cleaning.tables import clean_ids
from halotrace.errors import DataError
from halotrace.lines import RVS_WAVELENGTH
from halotrace.spectra.batches import axis_without_column, iter_rows, log_reading
from halotrace.spectra.collection import Spectra
from halotrace.spectra.roles import FLUX_NAMES, Roles, find_roles, find_wavelength
from halotrace.spectra.wavelengths import Axis, card, read_axis
from halotrace.tables.files import Source
from halotrace.tables.parquet import metadata_of
from halotrace.user_tables.columns import UserTable
from halotrace.user_tables.layout import find_layout
from halotrace.user_tables.table import ids_of_spectra, open_parquet, open_table, open_text
from halotrace.user_tables.text import iter_text


def iter_text_spectra(source: Source, relative_error: float | None) -> Iterator[Spectra]:
    """Gaia's bulk files, and DataLink's CSV and ECSV in both of their structures."""
    layout = find_layout(source)
    flux = require_name(layout.names, *FLUX_NAMES)
    if not layout.first_row:
        return
    has_wavelengths = find_wavelength(layout.names) is not None
    if has_wavelengths and not layout.first_row[layout.names.index(flux)].startswith(("[", "(")):
        yield from _iter_pixel_rows(open_text(source, layout), source, relative_error)
        return
    # Gaia's header says nothing that is needed, and parsing it would import astropy.
    is_gaias = "solution_id" in layout.names and not has_wavelengths
    table = UserTable(["source_id"], dict.fromkeys) if is_gaias else open_text(source, layout)
    roles = find_roles(layout.names, table.units, relative_error)
    ids = find_id_column(layout.names) if is_gaias else _star_ids(table, roles)
    batches = iter_text(source, layout, _wanted(roles, ids))
    yield from _iter_star_rows(batches, table, roles, ids)


def iter_parquet_spectra(source: Source, relative_error: float | None) -> Iterator[Spectra]:
    """Parquet in both structures, the workflow's own stores among them."""
    with source.open() as stream:
        file = pq.ParquetFile(stream)
        table = open_parquet(file)
        schema = file.schema_arrow
        roles = find_roles(schema.names, table.units, relative_error)
        kind = schema.field(roles.flux).type
        if pa.types.is_floating(kind) or pa.types.is_integer(kind):
            yield from _iter_pixel_rows(table, source, relative_error)
            return
        stored = metadata_of(schema).get("wavelength")
        axis = None if stored is None else Axis(np.array(stored, dtype=float))
        ids = _star_ids(table, roles)
        batches = file.iter_batches(256, columns=_wanted(roles, ids))
        yield from _iter_star_rows(batches, table, roles, ids, axis)


def iter_votable_spectra(source: Source, relative_error: float | None) -> Iterator[Spectra]:
    return iter_table_spectra(open_table(source), source, relative_error)


def iter_table_spectra(
    table: UserTable, source: Source, relative_error: float | None
) -> Iterator[Spectra]:
    """A table that astropy has read, in either structure."""
    roles = find_roles(table.names, table.units, relative_error)
    flux = table.fetch([roles.flux])[roles.flux]
    if not len(flux):
        return
    if not np.ndim(flux[0]) and flux.dtype != object:
        yield from _iter_pixel_rows(table, source, relative_error)
        return
    ids = _star_ids(table, roles)
    cells = table.fetch(_wanted(roles, ids))
    arrays = {name: cells[name] for name in _wanted(roles, None)}
    pixels = _usual_length(np.array([np.size(cell) for cell in flux])) if flux.ndim == 1 else 0
    for name, column in arrays.items():
        if column.dtype == object:
            rows = [plain_pixels(cell, name).ravel() for cell in column]
            lengths = np.array([row.size for row in rows])
            arrays[name] = _stack(np.concatenate(rows), lengths, pixels or flux.shape[1])
    axis = _axis_of_stars(table, roles, arrays)
    log_reading(roles, axis, ids)
    yield from iter_rows(arrays, roles, clean_ids(cells[ids], ids) if ids else None, axis)


def _wanted(roles: Roles, ids: str | None) -> list[str]:
    return [name for name in (*roles.pixels, roles.wavelength, ids) if name]


def _star_ids(table: UserTable, roles: Roles) -> str | None:
    taken = _wanted(roles, None)
    return ids_of_spectra(replace(table, names=[n for n in table.names if n not in taken]))


def _axis_of_stars(table: UserTable, roles: Roles, arrays: Mapping[str, Any]) -> Axis:
    if name := roles.wavelength:
        note = table.notes.get(name, "")
        return read_axis(arrays[name], name, table.header, table.unit(name), note)
    names = [name for name in table.names if name not in (*roles.pixels, "source_id")]
    firsts = {}
    for name, cells in (table.peek(names) if names else {}).items():
        first = cells[0].as_py() if isinstance(cells[0], pa.Scalar) else cells[0]
        is_array_text = isinstance(first, str) and re.fullmatch(r"[\[(][-+.,\deE ]+[\])]", first)
        firsts[name] = _split_cells(pa.array([first]), name)[0] if is_array_text else first
    return axis_without_column(table.header, firsts, arrays[roles.flux].shape[-1])


def _iter_star_rows(
    batches: Iterable[pa.RecordBatch],
    table: UserTable,
    roles: Roles,
    ids: str | None,
    axis: Axis | None = None,
) -> Iterator[Spectra]:
    start = 0
    for batch in filter(len, batches):
        if not start:
            roles = replace(roles, masks=[n for n in roles.masks if _holds_arrays(batch[n])])
        split = {name: _split_cells(batch[name], name) for name in roles.pixels}
        if name := roles.wavelength:
            split[name] = _split_cells(batch[name], name, "float64")
        pixels = _usual_length(split[roles.flux][1]) if axis is None else axis.wavelength.shape[-1]
        arrays = {name: _stack(*cells, pixels) for name, cells in split.items()}
        if axis is None or roles.wavelength:
            axis = _axis_of_stars(table, roles, arrays)
        if not start:
            log_reading(roles, axis, ids)
        for spectra in iter_rows(arrays, roles, clean_ids(batch[ids], ids) if ids else None, axis):
            yield spectra if ids else replace(spectra, source_id=spectra.source_id + start)
        start += len(batch)


def _holds_arrays(cells: pa.Array) -> bool:
    if is_text(cells):
        return bool(pc.any(pc.match_substring_regex(cells, r"^\s*[\[(]")).as_py())
    return bool(pa.types.is_nested(cells.type))


def _split_cells(cells: pa.Array, name: str, dtype: str = "float32") -> tuple[Floats, Any]:
    """Every value of a column of arrays, and the length of each array."""
    if is_text(cells):
        opened = pc.match_substring_regex(cells, r"^\s*[\[(]")
        unclosed = pc.and_not(opened, pc.or_(pc.ends_with(cells, "]"), pc.ends_with(cells, ")")))
        # The slower test, past any spaces, is kept for the few cells that fail the quick one.
        if pc.all(pc.match_substring_regex(cells.filter(unclosed), r"[\])]\s*$")).as_py() is False:
            raise DataError("an array is cut short: the file is truncated. Download it again.")
        if not pc.any(opened).as_py() and pc.any(pc.match_substring_regex(cells, r"\d")).as_py():
            raise DataError("there is no column 'wavelength'. Add it, or give flux as arrays.")
        cells = pc.split_pattern(pc.ascii_trim(cells, "[]() \t"), ",")
    lengths = np.array(pc.list_value_length(cells).fill_null(0))
    values = cells.flatten()
    try:
        return np.asarray(values.cast(dtype, safe=False)), lengths
    except pa.ArrowInvalid:
        # Spaces, or null or nothing for a missing pixel: rarer, and slower to parse.
        return pixel_numbers(values, name), lengths


def pixel_numbers(cells: Any, name: str, decimal_mark: str = "") -> Floats:
    """A column of a row per pixel, as floats. A mask's may be true and false."""
    column = as_arrow(cells)
    if is_text(column):
        with suppress(pa.ArrowInvalid):
            column = pc.utf8_trim_whitespace(column).cast(pa.bool_())
    return to_numbers(column, name, decimal_mark=decimal_mark)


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


def _iter_pixel_rows(
    table: UserTable, source: Source, relative_error: float | None
) -> Iterator[Spectra]:
    roles = find_roles(table.names, table.units, relative_error)
    name = roles.wavelength or require_name(table.names, "wavelength")
    column = find_id_column(table.names)
    cells = table.fetch(_wanted(roles, column))
    rows = pd.DataFrame(
        {n: pixel_numbers(cells[n], n, table.decimal_mark) for n in _wanted(roles, None)}
    )
    if rows.empty:
        return
    axis = read_axis(rows[name], name, table.header, table.unit(name), table.notes.get(name, ""))
    rows[name] = axis.wavelength
    ids = clean_ids(cells[column], column) if column else None
    if ids is None or (len(ids) > 1 and pd.Index(ids).is_unique):
        # An id that differs in every row numbers the pixels.
        column = None
        ids = _lone_id(table, source)
    log_reading(roles, axis, column or (None if ids is None else "the header or the file's name"))
    stars = np.broadcast_to(0 if ids is None else ids, len(rows))
    for star, pixels in rows.groupby(stars, sort=False):
        ordered = {
            str(n): values.to_numpy()[None] for n, values in pixels.sort_values(name).items()
        }
        grid = ordered[name][0]
        _require_whole(grid)
        own_id = None if ids is None else np.array([star], dtype=ids.dtype)
        yield from iter_rows(ordered, roles, own_id, replace(axis, wavelength=grid))


def _lone_id(table: UserTable, source: Source) -> Ids | None:
    """The id of a one-star file, from its header or else a Gaia id in its name."""
    stated = card(table.header, "source_id")
    if stated is not None:
        return clean_ids(np.array([stated]))
    found = re.findall(r"(?<!\d)\d{10,19}(?!\d)", PurePath(source.name).name)
    return clean_ids(np.array(found)) if len(found) == 1 else None


def _require_whole(grid: Floats) -> None:
    if not pd.Index(grid).is_unique:
        raise DataError("a star has a wavelength twice. Remove the repeats, or add source_id.")
    rvs = RVS_WAVELENGTH
    if grid.size < rvs.size and np.allclose(grid, rvs[: grid.size], atol=1e-3, rtol=0):
        raise DataError(
            f"an RVS spectrum stops after {grid.size} of {rvs.size} pixels: the file is "
            "truncated. Download it again."
        )
