"""Spectra in HDF5 and npz files: ``flux`` and ``flux_error``, with optional ids and wavelengths."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from halotrace.errors import DataError
from halotrace.spectra.batches import (
    ERROR_NAMES,
    WAVELENGTH_NAMES,
    in_angstrom,
    iter_rows,
    require_ids,
)
from halotrace.spectra.collection import Spectra
from halotrace.tables.files import Source
from halotrace.user_tables.table import ID_NAMES, find_name, require_name


class _NpyRows:
    """An array in a zip, from which slices of rows are read in order, so never all at once."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        major, _ = npy.read_magic(stream)
        read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
        self.shape, self._by_column, self._dtype = read_header(stream)
        self._stream, self._name = stream, name
        self._whole: Any = None

    def __getitem__(self, rows: slice) -> Any:
        if self._dtype.hasobject:
            raise DataError(
                f"'{self._name}' holds Python objects, which are never unpickled. "
                "Save it as numbers, or as np.array(values, dtype=str)."
            )
        if not self._by_column:
            return self._read((len(range(*rows.indices(self.shape[0]))), *self.shape[1:]))
        if self._whole is None:
            self._whole = self._read(self.shape[::-1]).T
        return self._whole[rows]

    def _read(self, shape: tuple[int, ...]) -> Any:
        data = self._stream.read(int(np.prod(shape)) * self._dtype.itemsize)
        return np.frombuffer(data, self._dtype).reshape(shape)


def iter_npz(source: Source, relative_error: float | None) -> Iterator[Spectra]:
    with source.open() as stream, zipfile.ZipFile(stream) as file, ExitStack() as members:
        yield from _iter_arrays(
            {
                name.removesuffix(".npy"): _NpyRows(members.enter_context(file.open(name)), name)
                for name in file.namelist()
            },
            relative_error,
        )


def iter_hdf5(source: Source, relative_error: float | None) -> Iterator[Spectra]:
    import h5py

    with source.open() as stream, h5py.File(stream) as file:
        yield from _iter_arrays(
            {n: item for n, item in file.items() if hasattr(item, "shape")}, relative_error
        )


def _iter_arrays(arrays: Mapping[str, Any], relative_error: float | None) -> Iterator[Spectra]:
    flux = arrays[require_name(arrays, "flux")]
    invent_errors = relative_error is not None and not find_name(arrays, *ERROR_NAMES)
    if invent_errors:
        error = np.broadcast_to(relative_error or 0, flux.shape)
    else:
        error = arrays[require_name(arrays, *ERROR_NAMES)]
    ids = find_name(arrays, *ID_NAMES)
    grid = find_name(arrays, *WAVELENGTH_NAMES)
    if len(flux.shape) == 1:
        flux, error = flux[:][None], error[:][None]
    batches = iter_rows(
        flux,
        error,
        require_ids(arrays[ids][:], ids) if ids else None,
        in_angstrom(arrays[grid][:], grid) if grid else None,
    )
    for batch in batches:
        if invent_errors:
            level = np.ma.median(np.ma.masked_invalid(np.abs(batch.flux)), axis=1, keepdims=True)
            batch = replace(batch, flux_error=batch.flux_error * level.filled(np.nan))
        yield batch
