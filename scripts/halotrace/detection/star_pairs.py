"""Two stars that differ in one element and little else (the paper's section 4.1)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from halotrace.errors import ConfigError
from halotrace.labels import find_label

ALIKE = {"Teff": 60.0, "logg": 0.12, "metallicity": 0.06}


def parameters(names: Sequence[str]) -> dict[str, float]:
    """The labels that a pair is matched in, and how closely."""
    return {found: step for kind, step in ALIKE.items() if (found := find_label(names, kind))}


def given_pair(stars: pd.DataFrame, ids: Sequence[int | str], name: str) -> pd.DataFrame:
    """The two stars with these ids, the richer first."""
    pair = stars[stars["source_id"].astype(str).isin(list(map(str, ids)))]
    if len(pair) != 2:
        raise ConfigError(f"detection.pairs: {ids} are not two labelled stars. Check the ids.")
    return pair.sort_values(name, ascending=False)


def find_pair(stars: pd.DataFrame, names: Sequence[str], name: str) -> pd.DataFrame:
    """The richer and the poorer star, from the quarter with the highest ``snr``.

    Of the pairs within ``ALIKE`` (or else the nearest pair), that with the largest difference.
    """
    bright = stars.nlargest(max(2, min(len(stars) // 4, 2000)), "snr")
    points = np.column_stack(
        [np.zeros(len(bright)), *(bright[n] / step for n, step in parameters(names).items())]
    )
    tree = KDTree(points)
    nearest = np.min(tree.query(points, [2])[0])
    pairs = tree.query_pairs(max(1.0, 1.001 * nearest), output_type="ndarray")
    best = pairs[np.argmax(np.ptp(bright[name].to_numpy()[pairs], axis=1))]
    return bright.take(best).sort_values(name, ascending=False)
