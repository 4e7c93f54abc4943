"""File formats by their suffixes, and which files in a folder hold spectra."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from halotrace.errors import DataError

PathLike = str | os.PathLike[str]

MAX_PIXELS = 200_000
FITS = (".fits", ".fit", ".fts")
VOTABLE = (".xml", ".vot", ".votable")
PARQUET = (".parquet", ".pq")
TEXT = (".csv", ".ecsv", ".tsv", ".txt", ".dat")
FIXED_WIDTH = (".mrt", ".ipac", ".tbl", ".tab", ".asc")
"""Other suffixes of text tables, which are not looked for in a folder of spectra."""
HDF5 = (".hdf5", ".h5", ".hdf")
SPECTRA = (*TEXT, *FITS, *VOTABLE, *PARQUET, *HDF5, ".npz", ".zip")

# Hidden files, notes, and DataLink's other products, some of which have the RVS's column names.
_NOT_SPECTRA = re.compile(r"[._]|README|XP_|MCMC_|EPOCH_", re.IGNORECASE)


def suffix_of(name: str) -> str:
    """In lower case, and looking past ``.gz``."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def holds_spectra(name: str) -> bool:
    """Whether a file met in a folder or a zip is to be read."""
    return suffix_of(name) in SPECTRA and not _NOT_SPECTRA.match(PurePath(name).name)


def find_spectra_files(where: PathLike | Sequence[PathLike]) -> list[Path]:
    """The files meant by a file, a folder, a glob pattern or a list of those, each once."""
    files = []
    for path in map(Path, [where] if isinstance(where, str | os.PathLike) else where):
        if path.is_file():
            found = [path]
        else:
            names = path.iterdir() if path.is_dir() else glob.glob(str(path), recursive=True)  # noqa: PTH207
            found = sorted(Path(name) for name in names if holds_spectra(str(name)))
        if not found:
            raise DataError(f"{path}: there is no such file, or no spectra in it. Check the path.")
        files += found
    return list(dict.fromkeys(files))
