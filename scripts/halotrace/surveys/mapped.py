"""Any table of stars, through a mapping from the library's column names to its own."""

from collections.abc import Mapping

import pandas as pd

from halotrace.cleaning.names import require_name
from halotrace.errors import DataError, suggest
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.table import id_column, open_table, with_ids


def read_mapped(
    path: PathLike,
    *,
    id: str | None,
    columns: Mapping[str, str | float],
    text_columns: Mapping[str, str],
    units: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """``source_id`` and the mapped columns. A number in place of a name serves every star."""
    named = {ours: theirs for ours, theirs in columns.items() if isinstance(theirs, str)}
    constants = {ours: value for ours, value in columns.items() if ours not in named}
    with reading(path):
        table = open_table(Source(str(path)))
        ids = require_name(table.names, id) if id else id_column(table, None, "the sample's id")
        unused = [name for name in units or () if name not in named]
        if unused:
            raise DataError(
                f"'units' has '{unused[0]}', which is not read from the table. "
                f"{suggest(unused[0], [*named])}"
            )
        stars = with_ids(table.read(named, ids, text_columns, units))
    return stars.assign(**constants)
