"""Reference labels for training: GALAH DR4, any label table, or the labels in an npz file."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
import pandas as pd

from halotrace.cleaning.label_columns import find_error, find_labels
from halotrace.cleaning.names import find_name, require_name
from halotrace.cleaning.units import split_unit
from halotrace.errors import DataError
from halotrace.labels import PAPER_LABELS, label_names, names_a_label, names_an_observation
from halotrace.surveys.galah import is_galah, read_galah
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.arrays import open_npz, table_of_stars
from halotrace.user_tables.columns import UserTable, row_limit
from halotrace.user_tables.table import find_ids, ids_of_spectra, open_table, with_ids

log = logging.getLogger("halotrace")

_ID_SETTING = (
    "tables.reference.id to the column meant, or to 'row' to pair rows and spectra in order"
)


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
    """Read ``names``: by default the paper's labels from GALAH, and the usual ones from a table.

    Each of ``cut_columns`` that is no label is read too, as ``reference_<column>``.

    The last four options are the config's ``tables.reference``. If ``columns`` maps any labels,
    those are the default.
    """
    with reading(path):
        source = Source(str(path))
        is_npz = source.suffix == ".npz"
        table = (_open_npz(source, id) if is_npz else open_table(source)).renamed(columns or {})
        place = {"ra": "ra", "dec": "dec"} if match_arcsec else {}
        if format == "galah" or (format == "auto" and is_galah(table)):
            names = list(names or PAPER_LABELS)
            stars = read_galah(table, names, place | _for_cuts(cut_columns, names), units)
            return Reference(stars, names, is_galah=True, numbered=False)

        ids = None
        if is_npz:
            ids = table.find("source_id")
        elif id and id != "row":
            ids = require_name(table.names, id)
        elif id is None and not place:
            ids = find_ids(table, _ID_SETTING)
        names = list(names or label_names(columns or ()) or _default_labels(table, ids, is_npz))
        wanted = _with_errors(table, names) | place | _for_cuts(cut_columns, names)
        stated = {require_name(table.names, name): unit for name, unit in (units or {}).items()}
        found = {ours: table.find(theirs) for ours, theirs in wanted.items()}
        stars = table.read(
            wanted,
            ids,
            units={ours: stated[name] for ours, name in found.items() if name in stated},
        )
        if ids is None:
            stars.insert(0, "source_id", np.arange(len(stars)))
        return Reference(with_ids(stars), names, is_galah=False, numbered=not (ids or place))


def _for_cuts(cut_columns: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """The prefix keeps a column such as ``snr`` apart from the spectra's own."""
    return {f"reference_{name}": name for name in cut_columns if name not in labels}


def _with_errors(table: UserTable, names: Sequence[str]) -> dict[str, str]:
    """Our name and the table's for each label, and for each error that it has."""
    wanted = {name: name for name in names}
    for name in names:
        if not label_names([name]):
            raise DataError(
                f"'{name}' is named as an id, a position, S/N, a flag or an error, so it cannot be "
                "a label. Take it out of cannon.labels, or rename it in tables.reference.columns."
            )
        if error := find_error(table.names, name, table.headings.get(name, name)):
            wanted[f"e_{name}"] = error
    return wanted


def _default_labels(table: UserTable, ids: str | None, all_declared: bool) -> list[str]:
    """The columns that have a label's name, provided that no other could be meant as one."""
    found = find_labels([name for name in table.names if name != ids], table.peek)
    names = [split_unit(name)[0] for name in found]
    if not all_declared:
        names = [name for name in names if not names_an_observation(name)]
        known = list(filter(names_a_label, names))
        if known and known != names:
            doubtful = ", ".join(repr(name) for name in names if name not in known)
            raise DataError(
                f"it is not clear whether {doubtful[:300]} should be fitted as labels. List the "
                f"labels in cannon.labels, such as [{', '.join(known[:5])}]."
            )
    if not names:
        raise DataError(f"none of the columns {table.names} holds labels. Set cannon.labels.")
    log.info("Columns not taken as labels: %s", [n for n in table.names if n not in names])
    return names


def _open_npz(source: Source, id: str | None) -> UserTable:
    """The labels by their names, and the ids that the spectra of the same file would have."""
    with open_npz(source) as arrays:
        labels = arrays[require_name(arrays, "labels")][:]
        labels = labels.reshape(len(labels), -1)
        names = arrays.pop(require_name(arrays, "label_names"))[...].astype(str).ravel().tolist()
        stated = find_name(arrays, "label_units")
        units = arrays.pop(stated)[...].astype(str).ravel().tolist() if stated else []
        others = table_of_stars(arrays, len(labels))
        if id is None:
            key = ids_of_spectra(others)
        else:
            key = None if id == "row" else require_name(others.names, id)
        ids = {"source_id": others.fetch([key])[key]} if key else {}
    columns = ids | dict(zip(names, labels.T, strict=False))
    if labels.shape[1] != len(names) or (key and prod(arrays[key].shape) != len(labels)):
        raise DataError(
            f"labels has shape {labels.shape}, which does not fit the {len(names)} label_names "
            "or the ids. Save labels as stars x labels."
        )
    return UserTable(
        [*ids, *names],
        lambda wanted: {name: columns[name][: row_limit.get()] for name in wanted},
        units=dict(zip(names, units, strict=False)),
    )
