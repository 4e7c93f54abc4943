"""Pairing tables with spectra when one side has only row numbers for ids."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from halotrace.errors import DataError


def pair_by_row(
    reference: pd.DataFrame, spectra: "pd.Series[Any]", *, numbered: Collection[str], id: str | None
) -> pd.DataFrame:
    """The reference rows under the spectra's ids, when a side has no ids of its own.

    ``spectra`` has the id of every spectrum in the file's order, ``numbered`` holds "labels",
    "spectra" or both, and ``id`` is the config's ``tables.reference.id``.
    """
    rows = np.arange(len(spectra))
    theirs = spectra if "labels" in numbered else reference["source_id"]
    # Ids that are the row numbers give the same pairs whichever way they are read.
    if id == "row" or np.array_equal(theirs, rows):
        if len(reference) != len(spectra):
            raise DataError(
                f"The {len(reference)} rows of labels and the {len(spectra)} training spectra "
                "cannot be paired in order. Give both a source_id."
            )
        return reference.assign(source_id=spectra.to_numpy())
    if id and np.isin(theirs, rows).all():
        return reference
    have, lack = (
        ("training spectra", "labels") if "labels" in numbered else ("labels", "training spectra")
    )
    raise DataError(
        f"The {have} have ids, such as {theirs.iloc[0]}, and the {lack} have none, so they cannot "
        "be paired. Give both a source_id or, if they are in the same order, set "
        "tables.reference.id to 'row'."
    )


def require_row_numbers(table: pd.DataFrame, spectra: int, setting: str) -> None:
    """A table can be joined to spectra without ids only by their row numbers."""
    ids = table["source_id"]
    others = ids[~ids.isin(range(spectra))]
    if len(others):
        raise DataError(
            f"The spectra have no ids, and are numbered from 0 to {spectra - 1}, but {setting} has "
            f"the id {others.iloc[0]}. Give the spectra a source_id."
        )
