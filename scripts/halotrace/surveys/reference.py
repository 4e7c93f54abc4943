"""Reference labels for training: GALAH DR4, any label table, or the labels in an npz file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from halotrace.errors import DataError
from halotrace.labels import PAPER_LABELS, describe_label, label_names
from halotrace.surveys.galah import is_galah, read_galah
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.cells import is_text, mask_sentinels, tidy
from halotrace.user_tables.table import (
    ID_NAMES,
    UserTable,
    as_arrow,
    find_name,
    open_table,
    require_name,
    with_ids,
)
from halotrace.user_tables.units import in_our_units

_ERRORS = ("e_{}", "{}_err", "{}_error")


@dataclass(frozen=True)
class Reference:
    """``stars`` has ``source_id``, the labels ``names`` and any ``e_<label>`` that is known.

    ``numbered`` says that the file has no ids, so that row numbers stand in for them.
    """

    stars: pd.DataFrame
    names: list[str]
    is_galah: bool
    numbered: bool


def read_reference(
    path: PathLike,
    names: Sequence[str] | None = None,
    *,
    format: str = "auto",
    cut_columns: Sequence[str] = (),
    id: str | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    match_arcsec: float | None = None,
) -> Reference:
    """Read ``names``: by default the paper's labels from GALAH, and every label from a table.

    Each of ``cut_columns`` that is no label is read too, as ``reference_<column>``.

    The last four options are the config's ``tables.reference``. If ``columns`` maps any labels,
    those are the default.
    """
    with reading(path):
        source = Source(str(path))
        whole = _open_npz(path) if source.suffix == ".npz" else open_table(source)
        table = whole.renamed(columns or {}, units or {})
        place = {"ra": "ra", "dec": "dec"} if match_arcsec else {}
        if format == "galah" or (format == "auto" and is_galah(table)):
            names = list(names or PAPER_LABELS)
            stars = read_galah(table, names, place | _for_cuts(cut_columns, names))
            return Reference(stars, names, is_galah=True, numbered=False)
        ids = _id_column(table, id)
        mapped = label_names(columns or ())
        names = list(names or mapped or _label_columns(table, ids))
        wanted = {name: name for name in names}
        for name in names:
            spellings = (name, (columns or {}).get(name, name))
            if error := table.find(*(form.format(n) for n in spellings for form in _ERRORS)):
                wanted[f"e_{name}"] = error
        others = _for_cuts(cut_columns, names)
        stars = mask_sentinels(table.read(wanted | place | others, ids), wanted | others)
        stars = in_our_units(
            stars, table.renamed(wanted, {}), dict.fromkeys(place, "deg"), units or {}
        )
        if ids is None:
            stars.insert(0, "source_id", np.arange(len(stars)))
        return Reference(with_ids(stars), names, is_galah=False, numbered=not (ids or place))


def _for_cuts(cut_columns: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """The prefix keeps a column such as ``snr`` apart from the spectra's own."""
    return {f"reference_{name}": name for name in cut_columns if name not in labels}


def _id_column(table: UserTable, id: str | None) -> str | None:
    """None if the rows' numbers are to serve."""
    if id is None:
        return table.find(*ID_NAMES)
    return None if id == "row" else require_name(table.names, id)


def _label_columns(table: UserTable, ids: str | None) -> list[str]:
    """Every column of numbers that is not an id, an error, a flag or a position."""
    candidates = label_names(name for name in table.names if name != ids)
    cells = table.fetch(candidates) if candidates else {}
    names = [name for name in candidates if describe_label(name).quantity or _numeric(cells[name])]
    if not names:
        raise DataError(f"none of the columns {table.names} holds labels. Set cannon.labels.")
    return names


def _numeric(cells: object) -> bool:
    column = as_arrow(cells)
    values = (tidy(column) if is_text(column) else column).drop_null()[:100].to_pylist()
    return sum(bool(re.fullmatch(r"[-+.,\deE]+", str(value))) for value in values) > len(values) / 2


def _open_npz(path: PathLike) -> UserTable:
    with np.load(path, allow_pickle=False) as file:
        try:
            labels, names = (file[require_name(file, key)] for key in ("labels", "label_names"))
            ids = {"source_id": file[key]} if (key := find_name(file, *ID_NAMES)) else {}
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise DataError(
                "an array holds Python objects, which are never unpickled. Save label_names "
                "and text ids as np.array(values, dtype=str)."
            ) from None
    labels = labels.reshape(len(labels), -1)
    if labels.shape[1] != names.size or any(len(column) != len(labels) for column in ids.values()):
        raise DataError(
            f"labels has shape {labels.shape}, which does not fit the {names.size} label_names "
            "or the ids. Save labels as stars x labels."
        )
    names = names.astype(str).ravel().tolist()
    columns = ids | dict(zip(names, labels.T, strict=True))
    return UserTable([*ids, *names], lambda wanted: {name: columns[name] for name in wanted})
