"""Any table of stars, through a mapping from the library's column names to its own."""

from collections.abc import Mapping

import pandas as pd

from halotrace.surveys.gaia import UNITS
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.cells import mask_sentinels
from halotrace.user_tables.table import ID_NAMES, open_table, require_name, with_ids
from halotrace.user_tables.units import in_our_units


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
        ids = require_name(table.names, *([id] if id else ID_NAMES))
        stars = mask_sentinels(with_ids(table.read(named, ids, text_columns)), named)
        stars = in_our_units(stars, table.renamed(named, units or {}), UNITS, units or {})
    return stars.assign(**constants)
