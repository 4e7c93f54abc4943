"""Lists of stars, and catalogues of abundances to compare with."""

from collections.abc import Sequence

import pandas as pd

from halotrace.cleaning.ids import find_id_column
from halotrace.cleaning.tables import distinct_rows
from halotrace.errors import DataError
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.table import id_column, open_table, with_ids


def read_ids(path: PathLike, kind: str | None = None) -> pd.DataFrame:
    """``source_id``, from a table's only column or its column of ids of that ``kind``."""
    with reading(path):
        table = open_table(Source(str(path)))
        name = table.names[0] if not any(table.names[1:]) else id_column(table, kind)
        return with_ids(table.read({}, name)).drop_duplicates()


def read_abundances(path: PathLike, names: Sequence[str]) -> pd.DataFrame:
    """Those of ``names`` that the table has, however it spells them, with each star once."""
    with reading(path):
        table = open_table(Source(str(path)))
        found = {name: name for name in names if table.find(name)}
        if not found:
            raise DataError(f"it has none of the columns {', '.join(names)}. Rename them.")
        stars = table.read(found)
        ids = find_id_column(table.names, table.peek)
        if ids is None:
            return stars
        return stars[distinct_rows({"source_id": table.fetch([ids])[ids]})].reset_index(drop=True)
