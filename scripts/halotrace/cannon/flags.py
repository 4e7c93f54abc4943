"""Flags for labels far from the training set (equations 6 and 7)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from halotrace.arrays import Floats
from halotrace.labels import describe_label, find_label
from halotrace.parallel import thread_count


def flag_labels(
    labels: pd.DataFrame,
    training: pd.DataFrame,
    scales: "pd.Series[float]",
    *,
    threshold: float,
    neighbours: int,
) -> pd.DataFrame:
    """``distance_<name>`` and ``flag_<name>`` for ``cannon`` (all labels) and each abundance.

    ``scales`` holds each label's K, its cross-validated RMSE. Over L labels, a star is flagged
    from a distance of ``threshold`` times sqrt(L), and whenever it has no labels.
    """
    columns: dict[str, object] = {}
    for flag, names in label_spaces(list(scales.index)).items():
        points, known = ((table[names] / scales[names]).to_numpy() for table in (labels, training))
        distance = mean_neighbour_distance(points, known, neighbours)
        columns[f"flag_{flag}"] = (~(distance < threshold * np.sqrt(len(names)))).astype(np.int8)
        columns[f"distance_{flag}"] = distance
    return pd.DataFrame(columns, index=labels.index)


def label_spaces(names: Sequence[str]) -> dict[str, list[str]]:
    """The labels behind each flag: for an abundance, itself and the stellar parameters."""
    found = (find_label(names, quantity) for quantity in ("Teff", "logg", "vsini", "metallicity"))
    parameters = [name for name in found if name]
    spaces = {"cannon": list(names)}
    for name in names:
        if describe_label(name).quantity in ("metallicity", "abundance"):
            spaces[name] = list(dict.fromkeys([*parameters, name]))
    return spaces


def mean_neighbour_distance(points: Floats, known: Floats, neighbours: int) -> Floats:
    """Equation 7, with NaN for a point that is not finite."""
    finite = np.isfinite(points).all(axis=1)
    ranks = np.arange(min(neighbours, len(known))) + 1
    nearest, _ = KDTree(known, leafsize=32).query(points[finite], ranks, workers=thread_count())
    distance = np.full(len(points), np.nan)
    distance[finite] = np.mean(nearest, axis=1)
    return distance
