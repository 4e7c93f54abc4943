"""Saving and loading a model from Python."""

from halotrace import __version__
from halotrace.arrays import flatten
from halotrace.cannon.model import CannonModel, model_from_arrays
from halotrace.tables.arrays import read_arrays, write_arrays
from halotrace.tables.formats import PathLike
from halotrace.tables.parquet import read_metadata


def save_model(model: CannonModel, path: PathLike) -> None:
    """Write the model as Parquet, in the format of the workflow's ``cannon/model.parquet``."""
    write_arrays([flatten(model)], path, {"version": __version__})


def load_model(path: PathLike) -> CannonModel:
    """Read a model that ``save_model`` or the workflow wrote."""
    return model_from_arrays(read_arrays(path)[0], read_metadata(path).get("flag_scales"))
