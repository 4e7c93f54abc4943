"""Known streams and clusters, their census, and the low- and high-Mg sequences (chapter 3)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.errors import DataError, suggest
from halotrace.integrals import has_only_integrals
from halotrace.labels import chemical_labels, find_label, plain_name
from halotrace.selection.halo import named_by_list

MIN_STREAM_STARS = 4
BOX_POTENTIAL = "McMillan17"
"""The boxes' energies mean nothing in another."""


def label_streams(
    stars: pd.DataFrame, members: pd.DataFrame | None, boxes: pd.DataFrame, potential: str
) -> "pd.Series[str]":
    """Each star's stream, from the first source that there is. A cluster's stars have none.

    The sources are the sample's own column, a list of ``members``, and the ``boxes``.
    """
    stream = stars.get("stream", stars.get("substructure"))
    if stream is None and members is not None:
        stream = named_by_list(stars, members, "stream")
    # A table of integrals alone may be in any potential.
    if stream is None and potential == BOX_POTENTIAL and not has_only_integrals(stars.columns):
        stream = label_by_boxes(stars, boxes)
    return pd.Series(stream, stars.index, dtype="str").where(stars["cluster"].isna())


def label_by_boxes(stars: pd.DataFrame, boxes: pd.DataFrame) -> "pd.Series[str]":
    """Each star's first ``stream`` whose every ``quantity`` lies between ``low`` and ``high``."""
    columns = {plain_name(str(name)): name for name in stars}
    # A sample may well lack an abundance, and then has no star in that box.
    for name in set(boxes["quantity"]).difference(chemical_labels(boxes["quantity"])):
        if plain_name(name) not in columns:
            hint = suggest(name, [*stars.columns])
            raise DataError(f"halo.boxes: '{name}' is no quantity. {hint}")
    columns.setdefault("feh", columns.get("mh", ""))

    labels: pd.Series[Any] = pd.Series(np.nan, stars.index, dtype="str")
    boxes = boxes.fillna({"low": -np.inf, "high": np.inf})
    for stream, limits in boxes.groupby("stream", sort=False):
        quantities = [columns.get(plain_name(quantity)) for quantity in limits["quantity"]]
        values = stars.reindex(columns=quantities)
        inside = (values > limits["low"].to_numpy()) & (values < limits["high"].to_numpy())
        labels = labels.mask(inside.all(axis=1) & labels.isna(), str(stream))
    return labels


def mg_sequence(stars: pd.DataFrame, line: Sequence[float]) -> "pd.Series[str]":
    """``high`` or ``low``, by [Mg/Fe] against a line in [Fe/H]; empty where either is unknown."""
    magnesium = next((name for name in stars if plain_name(str(name)) == "mgfe"), None)
    pair = stars.reindex(columns=[find_label(stars.columns, "metallicity"), magnesium])
    fe_h = pair.iloc[:, 0].to_numpy(dtype=float)
    excess = pair.iloc[:, 1] - np.polyval(line, fe_h)
    sequence = pd.Series(np.where(excess > 0, "high", "low"), stars.index, dtype="str")
    return sequence.where(excess.notna())


def census(stars: pd.DataFrame) -> pd.DataFrame:
    """Each cluster's and stream's size, share of low-Mg stars, and abundances' mean and spread."""
    names = chemical_labels(stars)
    low = (stars["mg_sequence"] == "low").where(stars["mg_sequence"].notna()).astype(float)
    tables = []
    for kind in ("cluster", "stream"):
        each = stars.assign(low_mg=low).groupby(stars[kind].rename("name"))
        sizes = each.size().rename("stars")
        means = each[["low_mg", "E", "Lz", *names]].mean()
        spreads = each[names].std().add_prefix("std_")
        table = pd.concat([sizes, means, spreads], axis=1).reset_index()
        table.insert(0, "kind", kind)
        tables.append(table.sort_values("stars", ascending=False, kind="stable"))
    return pd.concat(tables, ignore_index=True)


def rank_elements(stars: pd.DataFrame) -> pd.DataFrame:
    """Equation 19: ``p`` is the mean difference inside a ``cluster`` over that between two."""
    rows = []
    for name in chemical_labels(stars):
        members = stars.dropna(subset=["cluster", name])
        inside = np.zeros(2)
        for _, values in members.groupby("cluster")[name]:
            inside += _pair_sums(values)
        between = _pair_sums(members[name]) - inside
        with np.errstate(invalid="ignore", divide="ignore"):
            ratio = (inside[0] / inside[1]) / (between[0] / between[1])
        rows.append((name, float(ratio), int(stars[name].count())))
    table = pd.DataFrame(rows, columns=["label", "p", "stars"])
    return table.sort_values("p", ignore_index=True)


def _pair_sums(values: "pd.Series[float]") -> Floats:
    """The sum of absolute differences over all pairs, and the number of pairs."""
    count = len(values)
    # In sorted order, a value is added once for each one below it, and taken for each above.
    total = np.sort(values.to_numpy()) @ (2 * np.arange(count) - count + 1)
    return np.array([total, count * (count - 1) / 2])
