"""Flags for labels far from the training set (equations 6 and 7)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.cannon.neighbours import mean_neighbour_distance, own_neighbour_distance
from halotrace.labels import chemical_labels, find_label, plain_column

THRESHOLD = 2.0
NEIGHBOURS = 10


def flag_labels(
    labels: pd.DataFrame,
    training: pd.DataFrame,
    scales: "pd.Series[float]",
    *,
    threshold: float,
    neighbours: int,
) -> pd.DataFrame:
    """``distance_<name>`` and ``flag_<name>`` for ``cannon`` (all labels) and each abundance.

    ``scales`` holds the K, or unit of distance, of each label that is to count. Over L labels, a
    star is flagged from a distance of ``threshold`` times sqrt(L), and whenever it has no labels
    or has ``flag_spectrum``. Distances use the plain Cannon's labels if the table has them.
    """
    columns: dict[str, object] = {}
    distances: dict[frozenset[str], Floats] = {}
    is_unsound = labels.filter(["flag_fit", "flag_spectrum"]).any(axis=1)
    for flag, names in label_spaces(list(scales.index)).items():
        space = frozenset(names)
        if not space:
            distances[space] = np.zeros(len(labels))
        if space not in distances:
            units = scales[names].to_numpy()
            points = labels[[plain_column(labels, name) for name in names]].to_numpy() / units
            known = training[names].to_numpy() / units
            distances[space] = mean_neighbour_distance(points, known, neighbours)
        is_near = distances[space] < threshold * np.sqrt(max(len(names), 1))
        columns[f"flag_{flag}"] = (~is_near | is_unsound).astype(np.int8)
        columns[f"distance_{flag}"] = distances[space]
    return pd.DataFrame(columns, index=labels.index)


def scales_from_spread(
    training: pd.DataFrame, *, threshold: float = THRESHOLD, neighbours: int = NEIGHBOURS
) -> dict[str, float]:
    """Scales for a model without cross-validation, under which 1% of its own stars are flagged."""
    points = (training / training.std()).to_numpy()
    distance = own_neighbour_distance(points, neighbours)
    unit = np.quantile(distance, 0.99) / (threshold * np.sqrt(points.shape[1]))
    return {str(name): float(unit * spread) for name, spread in training.std().items()}


def label_spaces(names: Sequence[str]) -> dict[str, list[str]]:
    """The labels behind each flag: for an abundance, itself and the stellar parameters."""
    found = (find_label(names, quantity) for quantity in ("Teff", "logg", "vsini", "metallicity"))
    parameters = [name for name in found if name]
    spaces = {"cannon": list(names)}
    for name in chemical_labels(names):
        spaces[name] = list(dict.fromkeys([*parameters, name]))
    return spaces
