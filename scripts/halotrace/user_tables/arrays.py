"""The arrays of an npz or HDF5 file, as a table of those that have one value for each star."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from math import prod
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from halotrace.cleaning.ids import find_id_column
from halotrace.errors import DataError
from halotrace.tables.files import Source
from halotrace.user_tables.columns import UserTable, row_limit


class NpyRows:
    """An array in a zip, from which slices of rows are read in order, so never all at once."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        major, _ = npy.read_magic(stream)
        read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
        self.shape, self._by_column, self.dtype = read_header(stream)
        self._stream = stream
        self._name = name
        self._whole: Any = None

    def __getitem__(self, rows: Any) -> Any:
        if self.dtype.hasobject:
            raise DataError(
                f"'{self._name}' holds Python objects, which are never unpickled. "
                "Save it as numbers, or as np.array(values, dtype=str)."
            )
        if len(self.shape) > 1 and not self._by_column and isinstance(rows, slice):
            return self._read((len(range(*rows.indices(self.shape[0]))), *self.shape[1:]))
        if self._whole is None:
            self._whole = self._read(self.shape[::-1]).T
        return self._whole[rows]

    def _read(self, shape: tuple[int, ...]) -> Any:
        data = self._stream.read(prod(shape) * self.dtype.itemsize)
        return np.frombuffer(data, self.dtype).reshape(shape)


@contextmanager
def open_npz(source: Source) -> Iterator[dict[str, NpyRows]]:
    with source.open() as stream, zipfile.ZipFile(stream) as file, ExitStack() as members:
        yield {
            name.removesuffix(".npy"): NpyRows(members.enter_context(file.open(name)), name)
            for name in file.namelist()
        }


def table_of_stars(arrays: Mapping[str, Any], stars: int) -> UserTable:
    """Arrays of Python objects cannot be read, and are left out unless they are named as ids."""
    names = [
        name
        for name, array in arrays.items()
        if find_id_column([name])
        or (array.shape == (stars,) and not (isinstance(array, NpyRows) and array.dtype.hasobject))
    ]

    def fetch(wanted: Any) -> dict[str, Any]:
        whole = {
            name: arrays[name][:] if arrays[name].shape else arrays[name][()] for name in wanted
        }
        return {name: np.ravel(values)[: row_limit.get()] for name, values in whole.items()}

    return UserTable(names, fetch)
