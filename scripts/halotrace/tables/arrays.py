"""Models as Parquet: one row per model and one column per array. Nothing is pickled."""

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
    with writing(path) as scratch:
        schema = stamp(table.schema, {**metadata, "shapes": shapes})
        pq.write_table(table.cast(schema), scratch, use_dictionary=False)


def read_arrays(path: PathLike) -> list[Arrays]:
    with reading(path):
        if not (shapes := read_metadata(path).get("shapes")):
            raise DataError("this is not a halotrace model. Use a file such as model.parquet.")
        table = pq.ParquetFile(path).read()
        return [
            {
                name: np.array(table[name][row].values).reshape(shape)
                for name, shape in model.items()
            }
            for row, model in enumerate(shapes)
        ]
