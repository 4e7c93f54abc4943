"""Models as Parquet: one row per model and one column per array. Nothing is pickled."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from halotrace.errors import DataError
from halotrace.tables.files import reading, writing
from halotrace.tables.formats import PathLike
from halotrace.tables.parquet import Metadata, read_metadata, stamp

Arrays = Mapping[str, Any]


def write_arrays(models: Sequence[Arrays], path: PathLike, metadata: Metadata) -> None:
    columns = {}
    for name in models[0]:
        arrays = [np.asarray(model[name]) for model in models]
        values = pa.array(np.concatenate([array.ravel() for array in arrays]))
        offsets = np.cumsum([0, *(array.size for array in arrays)])
        columns[name] = pa.LargeListArray.from_arrays(offsets, values)
    shapes = [{name: np.shape(array) for name, array in model.items()} for model in models]
    table = pa.table(columns)
    checksum = _checksum(_as_models(table, shapes))
    with writing(path) as scratch:
        schema = stamp(table.schema, {**metadata, "shapes": shapes, "checksum": checksum})
        pq.write_table(table.cast(schema), scratch, use_dictionary=False)


def read_arrays(path: PathLike) -> list[Arrays]:
    """Each model in the file. One from halotrace 0.2 has no checksum to be held to."""
    with reading(path):
        metadata = read_metadata(path)
        if not metadata.get("shapes"):
            raise DataError("this is not a halotrace model. Use a file such as model.parquet.")
        models = _as_models(pq.ParquetFile(path).read(), metadata["shapes"])
        if "checksum" in metadata and metadata["checksum"] != _checksum(models):
            raise DataError(
                "the model is damaged: its numbers do not match their checksum. Copy it again from "
                "where it was trained, or train it again."
            )
        return models


def _as_models(table: pa.Table, shapes: Sequence[Mapping[str, Sequence[int]]]) -> list[Arrays]:
    return [
        {name: np.array(table[name][row].values).reshape(shape) for name, shape in model.items()}
        for row, model in enumerate(shapes)
    ]


def _checksum(models: Sequence[Arrays]) -> str:
    digest = hashlib.sha256()
    for model in models:
        for name, array in model.items():
            digest.update(f"{name}{array.shape}".encode())
            is_text = array.dtype == object
            digest.update(repr(array.tolist()).encode() if is_text else array.tobytes())
    return digest.hexdigest()
