"""The line lists in ``resources/lines``."""

import pandas as pd

from halotrace.tables.files import PathLike, reading


def read_lines(path: PathLike) -> pd.DataFrame:
    """A line list with the columns that ``halotrace.lines`` describes."""
    with reading(path):
        return pd.read_csv(path, comment="#")
