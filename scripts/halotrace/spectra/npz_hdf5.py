"""Spectra in HDF5 and npz files: arrays of flux and error, with optional ids and wavelengths."""

from collections.abc import Iterator, Mapping
from typing import Any

from halotrace.cleaning.tables import clean_ids
from halotrace.cleaning.units import tidy_unit
from halotrace.spectra.batches import axis_without_column, iter_rows, log_reading
from halotrace.spectra.collection import Spectra
from halotrace.spectra.roles import find_roles
from halotrace.spectra.wavelengths import card, read_axis
from halotrace.tables.files import Source
from halotrace.user_tables.arrays import open_npz, table_of_stars
from halotrace.user_tables.table import ids_of_spectra


def iter_npz(source: Source, relative_error: float | None) -> Iterator[Spectra]:
    """Single values, such as ``wavelength_unit`` and ``medium``, serve as the header."""
    with open_npz(source) as arrays:
        readable = {name: array for name, array in arrays.items() if not array.dtype.hasobject}
        singles = {name: array for name, array in readable.items() if array.shape in ((), (1,))}
        header = {name.upper(): array[...].item() for name, array in singles.items()}
        yield from _iter_arrays(arrays, header, {}, relative_error)


def iter_hdf5(source: Source, relative_error: float | None) -> Iterator[Spectra]:
    """The attributes of the file, and those of each array, serve as headers."""
    import h5py

    with source.open() as stream, h5py.File(stream) as file:
        arrays = {name: item for name, item in file.items() if hasattr(item, "shape")}
        attributes = {name: _decoded(item.attrs) for name, item in arrays.items()}
        yield from _iter_arrays(arrays, _decoded(file.attrs), attributes, relative_error)


def _decoded(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key.upper(): value.decode() if isinstance(value, bytes) else value
        for key, value in attributes.items()
    }


def _iter_arrays(
    arrays: Mapping[str, Any],
    header: Mapping[str, Any],
    attributes: Mapping[str, Mapping[str, Any]],
    relative_error: float | None,
) -> Iterator[Spectra]:
    units = {name: tidy_unit(card(about, "unit", "units")) for name, about in attributes.items()}
    roles = find_roles([name for name in arrays if arrays[name].shape], units, relative_error)
    spectra = {name: arrays[name] for name in roles.pixels}
    if len(spectra[roles.flux].shape) == 1:
        spectra = {name: array[:][None] for name, array in spectra.items()}
    stars, *_, pixels = spectra[roles.flux].shape

    others = {n: array for n, array in arrays.items() if n not in (*roles.pixels, roles.wavelength)}
    table = table_of_stars(others, stars)
    column = ids_of_spectra(table)
    ids = clean_ids(table.fetch([column])[column], column) if column else None
    if name := roles.wavelength:
        about = {**header, **attributes.get(name, {})}
        note = str(card(about, "description") or "")
        axis = read_axis(arrays[name][:], name, about, units.get(name, ""), note)
    else:
        grids = {
            name: array[:] if array.shape == (pixels,) else array[:1][0]
            for name, array in others.items()
            if array.shape in ((pixels,), (stars, pixels))
            and array.dtype.kind in "fi"
            and name != column
        }
        axis = axis_without_column({**header, **attributes.get(roles.flux, {})}, grids, pixels)
    log_reading(roles, axis, column)
    yield from iter_rows(spectra, roles, ids, axis)
