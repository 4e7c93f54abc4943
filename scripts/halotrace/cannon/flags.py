"""Flags for labels far from the training set (equations 6 and 7)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halotrace.cannon.neighbours import mean_neighbour_distance, own_neighbour_distance
from halotrace.labels import chemical_labels, find_label, plain_column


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
    from a distance of ``threshold`` times sqrt(L), and whenever it has no labels. Distances use
    the plain Cannon's labels. ``flag_spectrum`` also sets ``flag_cannon``, and
    ``flag_prior_<name>`` sets ``flag_<name>``.
    """
    columns: dict[str, object] = {}
    plain = pd.DataFrame({name: labels[plain_column(labels, name)] for name in scales.index})
    for flag, names in label_spaces(list(scales.index)).items():
        points, known = ((table[names] / scales[names]).to_numpy() for table in (plain, training))
        distance = mean_neighbour_distance(points, known, neighbours)
        others = labels.filter(
            ["flag_fit", "flag_spectrum" if flag == "cannon" else f"flag_prior_{flag}"]
        )
        far = ~(distance < threshold * np.sqrt(len(names)))
        columns[f"flag_{flag}"] = (far | others.any(axis=1)).astype(np.int8)
        columns[f"distance_{flag}"] = distance
    return pd.DataFrame(columns, index=labels.index)


def scales_from_spread(
    training: pd.DataFrame, *, threshold: float, neighbours: int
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
