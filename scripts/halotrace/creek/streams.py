"""Known streams, their census, and the low- and high-Mg sequences (sections 3.2.3 to 3.3.5)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from halotrace.errors import DataError, suggest
from halotrace.labels import chemical_labels, find_label, plain_name

MIN_STREAM_STARS = 4
BOX_POTENTIAL = "McMillan17"
"""The boxes' energies mean nothing in another."""


def label_by_boxes(stars: pd.DataFrame, boxes: pd.DataFrame) -> "pd.Series[str]":
    """Each star's first ``stream`` whose every ``quantity`` lies between ``low`` and ``high``."""
    labels: pd.Series[Any] = pd.Series(np.nan, stars.index, dtype="str")
    columns = {plain_name(str(name)): name for name in stars}
    for name in set(boxes["quantity"]) - {*chemical_labels(boxes["quantity"])}:
        if plain_name(name) not in columns:
            raise DataError(
                f"halo.boxes: '{name}' is no quantity. {suggest(name, [*stars.columns])}"
            )
    columns.setdefault("feh", columns.get("mh", ""))
    for stream, limits in boxes.fillna({"low": -np.inf, "high": np.inf}).groupby(
        "stream", sort=False
    ):
        values = stars.reindex(columns=[columns.get(plain_name(q)) for q in limits["quantity"]])
        inside = (values > limits["low"].to_numpy()) & (values < limits["high"].to_numpy())
        labels = labels.mask(inside.all(axis=1) & labels.isna(), str(stream))
    return labels


def mg_sequence(stars: pd.DataFrame, line: Sequence[float]) -> "pd.Series[str]":
    """``high`` or ``low``, by [Mg/Fe] against a line in [Fe/H]; empty where either is unknown."""
    magnesium = next((name for name in stars if plain_name(str(name)) == "mgfe"), None)
    pair = stars.reindex(columns=[find_label(stars.columns, "metallicity"), magnesium])
    excess = pair.iloc[:, 1] - np.polyval(line, pair.iloc[:, 0].to_numpy(dtype=float))
    return (
        pd.Series(np.where(excess > 0, "high", "low"), stars.index)
        .astype(str)
        .where(excess.notna())
    )


def census(stars: pd.DataFrame) -> pd.DataFrame:
    """Each cluster's and stream's size, share of low-Mg stars, and abundances' mean and spread."""
    names = chemical_labels(stars)
    low = (stars["mg_sequence"] == "low").where(stars["mg_sequence"].notna()).astype(float)
    tables = []
    for kind in ("cluster", "stream"):
        each = stars.assign(low_mg=low).groupby(stars[kind].rename("name"))
        parts: list[Any] = [each.size().rename("stars"), each[["low_mg", "E", "Lz", *names]].mean()]
        table = pd.concat([*parts, each[names].std().add_prefix("std_")], axis=1).reset_index()
        table.insert(0, "kind", kind)
        tables.append(table.sort_values("stars", ascending=False, kind="stable"))
    return pd.concat(tables, ignore_index=True)
