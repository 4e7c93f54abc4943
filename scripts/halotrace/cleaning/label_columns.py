"""Which of a table's columns are labels, and which are their errors."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from halotrace.cleaning.cells import as_arrow, to_text
from halotrace.cleaning.ids import Peek, counts_rows
from halotrace.cleaning.names import find_name
from halotrace.cleaning.units import split_unit
from halotrace.labels import describe_label, label_names, names_a_label

_ERROR_FORMS = (
    "e_{}", "{}_err", "{}_error", "err_{}", "error_{}", "{}_unc", "{}_uncertainty", "{}_sigma",
    "sigma_{}", "sig_{}", "{}_sig",
)  # fmt: skip


def find_error(names: Sequence[str], *spellings: str) -> str | None:
    """The column that holds the error of the label with these ``spellings``."""
    bare = [split_unit(spelling)[0] for spelling in spellings]
    others = [name for name in names if name not in spellings]
    return find_name(others, *(form.format(name) for name in bare for form in _ERROR_FORMS))


def find_labels(names: Sequence[str], peek: Peek) -> list[str]:
    """The columns of numbers, less ids, row counters, positions, flags, errors and the like."""
    candidates = [name for name in names if label_names([split_unit(name)[0]])]
    errors = {find_error(names, name) for name in candidates}
    candidates = [name for name in candidates if name not in errors or describe_label(name).unit]
    cells = peek(candidates) if candidates else {}
    return [name for name in candidates if _holds_label(split_unit(name)[0], cells[name])]


def _holds_label(name: str, cells: Any) -> bool:
    if getattr(cells, "ndim", 1) != 1 or pa.types.is_nested((column := as_arrow(cells)).type):
        return False
    if describe_label(name).quantity:
        return True
    values = to_text(column[:1000]).dropna()
    numeric = values.str.fullmatch(r"\W?[.,\d]+([eE][-+]?\d+)?").sum()
    if numeric <= len(values) / 2:
        return False
    long_ids = values.str.fullmatch(r"\d{10,}").all() and not pa.types.is_floating(column.type)
    return names_a_label(name) or not (counts_rows(values) or long_ids)
