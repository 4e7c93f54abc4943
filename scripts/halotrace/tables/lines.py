"""The line lists in ``resources/lines``."""

from collections.abc import Sequence

import pandas as pd

from halotrace.lines import CALCIUM_TRIPLET
from halotrace.tables.files import reading
from halotrace.tables.formats import PathLike


def read_lines(path: PathLike) -> pd.DataFrame:
    """A line list with the columns that ``halotrace.lines`` describes."""
    with reading(path):
        return pd.read_csv(path, comment="#")


def known_lines(paths: Sequence[PathLike]) -> pd.DataFrame:
    """The lines of all these lists, and the Ca II triplet."""
    return pd.concat([*map(read_lines, paths), CALCIUM_TRIPLET], ignore_index=True)
