"""The tables that astropy reads: FITS, VOTable, the journals' machine-readable ones, and IPAC."""

import logging
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from astropy.io import fits
from astropy.table import Table

from halotrace.cleaning.cells import as_arrow, to_numbers
from halotrace.cleaning.tables import TableLike, columns_of
from halotrace.errors import DataError
from halotrace.tables.files import Source, open_fits
from halotrace.tables.formats import FITS, VOTABLE
from halotrace.user_tables.columns import UserTable, row_limit
from halotrace.user_tables.layout import fixed_width_format

log = logging.getLogger("halotrace")


def open_with_astropy(source: Source) -> UserTable:
    """The first table in the file."""
    with warnings.catch_warnings(action="ignore"):
        if source.suffix in VOTABLE:
            return _open_votable(source)
        if source.suffix not in FITS:
            with source.open() as stream:
                lines = stream.read().decode("utf-8-sig").rstrip().splitlines()
            style = fixed_width_format(source)
            log.info("%s: a table in the format %s", source.name, style)
            return _wrap(Table.read(lines, format=f"ascii.{style}", guess=False), {}, {})
    with open_fits(source) as hdus:
        tables = [hdu for hdu in hdus if isinstance(hdu, fits.BinTableHDU | fits.TableHDU)]
        return open_hdu(_first(tables, source), hdus[0].header)


def open_hdu(hdu: Any, primary: Mapping[str, Any]) -> UserTable:
    """A FITS table, with the cards of the ``primary`` header as well as its own."""
    units = {column.name: column.unit or "" for column in hdu.columns}
    header = {**primary, **hdu.header}
    notes = {
        name: " ".join(str(header.get(f"{key}{n}", "")) for key in ("TUCD", "TCTYP", "TCOMM"))
        for n, name in enumerate(units, start=1)
    }
    if isinstance(hdu, fits.TableHDU):
        return _wrap(_ascii_cells(hdu), header, units, notes)
    # Nulls and astropy's own notes need its Table, which takes longer than a small file's data.
    if "COMMENT" in hdu.header or any(column.null is not None for column in hdu.columns):
        table = Table.read(hdu, unit_parse_strict="silent", mask_invalid=False)
        return _wrap(table, header | table.meta, units, notes)
    return _wrap({name: np.asarray(hdu.data[name]) for name in units}, header, units, notes)


def _ascii_cells(hdu: Any) -> dict[str, Any]:
    """The fields as text. astropy would read a blank as 0, and fails on a null that is 'NaN'."""
    records = np.ndarray.view(hdu.data, np.ndarray)
    columns = {}
    for column in hdu.columns:
        text = np.char.strip(records[column.name].astype(str))
        cells: Any = np.ma.array(text, mask=text == str(column.null).strip())
        if column.bscale not in (None, 1) or column.bzero:
            values = to_numbers(as_arrow(cells), column.name)
            cells = values * (column.bscale or 1) + (column.bzero or 0)
        columns[column.name] = cells
    return columns


def _open_votable(source: Source) -> UserTable:
    from astropy.io import votable

    with source.open() as stream:
        element = _first(list(votable.parse(stream).iter_tables()), source)
    header = {param.name: param.value for param in element.params}
    notes = {column.name: column.ucd or "" for column in element.fields}
    return _wrap(element.to_table(use_names_over_ids=True), header, {}, notes)


def _first(tables: Sequence[Any], source: Source) -> Any:
    if not tables:
        raise DataError("the file holds no table. Export it again.")
    if len(tables) > 1:
        log.warning("%s holds %d tables, and only the first is read", source.name, len(tables))
    return tables[0]


def _wrap(
    table: TableLike,
    header: Mapping[str, Any],
    units: Mapping[str, str],
    notes: Mapping[str, str] | None = None,
) -> UserTable:
    columns = columns_of(table)
    columns |= _joined_positions(columns)
    carried = {name: getattr(cells, "unit", None) for name, cells in columns.items()}
    described = {
        name: f"{(notes or {}).get(name, '')} {getattr(cells, 'description', None) or ''}"
        for name, cells in columns.items()
    }
    return UserTable(
        list(columns),
        lambda names: {name: columns[name][: row_limit.get()] for name in names},
        header,
        {name: units.get(name) or str(unit or "") for name, unit in carried.items()},
        described,
    )


def _joined_positions(columns: Mapping[str, Any]) -> dict[str, Any]:
    """``ra`` and ``dec``, where a journal's table has them in seven columns."""
    parts = ("RAh", "RAm", "RAs", "DEd", "DEm", "DEs")
    taken = any(re.fullmatch("(?i)ra|dec", name) for name in columns)
    if taken or not {*parts, "DE-"} <= columns.keys():
        return {}
    values = np.array([to_numbers(as_arrow(columns[name]), name) for name in parts])
    hours, degrees = np.einsum("apn,p->an", values.reshape(2, 3, -1), [1, 1 / 60, 1 / 3600])
    south = np.asarray(columns["DE-"]).astype(str) == "-"
    return {"ra": 15 * hours, "dec": np.where(south, -degrees, degrees)}
