"""A sample as CREEK sees it, and the clusters that each of its runs may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ints
from halotrace.creek.abundances import filled_abundances, typical_errors
from halotrace.creek.invariants import Tracks, actions, orbit_shape
from halotrace.errors import DataError
from halotrace.random import stream

MAX_STARS = 1_000_000
MIN_STARS = 50
MIN_CLUSTERS = 2


@dataclass(frozen=True)
class Sample:
    """``stars`` has the abundances ``names``, and ``cluster`` where a star's is known."""

    stars: pd.DataFrame
    names: Sequence[str]
    tracks: Tracks

    def abundances(self, names: Sequence[str] | None = None) -> Floats:
        chosen = filled_abundances(self.stars, self.names)
        return chosen if names is None else chosen[:, [*map(list(self.names).index, names)]]

    def errors(self, names: Sequence[str]) -> Floats:
        return typical_errors(self.stars, names)

    def members(self) -> dict[str, Ints]:
        return rows_of_each(self.stars, "cluster")


def rows_of_each(stars: pd.DataFrame, column: str) -> dict[str, Ints]:
    found = stars.groupby(column).indices if column in stars else {}
    return {str(name): np.asarray(found[name]) for name in sorted(found, key=str)}


def require_size(stars: pd.DataFrame) -> None:
    if not MIN_STARS <= len(stars) <= MAX_STARS:
        raise DataError(
            f"CREEK takes {MIN_STARS} to {MAX_STARS:,} stars, and this sample has {len(stars):,}. "
            "Change its cuts, or leave it out of creek.samples."
        )


def features(invariants: Floats, abundances: Floats, recipe: str) -> Floats:
    """The Siamese net's input, for (stars, ..., 5) invariants and (stars, labels) abundances."""
    if recipe == "published":
        return actions(invariants)
    chemistry = np.expand_dims(abundances, tuple(range(1, invariants.ndim - 1)))
    chemistry = np.broadcast_to(chemistry, (*invariants.shape[:-1], abundances.shape[1]))
    return np.concatenate([orbit_shape(invariants), chemistry], axis=-1, dtype=np.float32)


def standardised(values: Floats) -> Floats:
    spread = values.std(axis=0)
    return np.asarray((values - values.mean(axis=0)) / np.where(spread > 0, spread, 1))


def hold_out(clusters: Sequence[str], folds: int, *, seed: int) -> list[list[str]]:
    """The clusters that each run must not see: none for the first, then each fold's."""
    largest_fold = -(-len(clusters) // folds) if folds else 0
    if len(clusters) - largest_fold < MIN_CLUSTERS:
        raise DataError(
            f"Too few known clusters: {len(clusters)} have enough members, and each training "
            f"needs {MIN_CLUSTERS} besides those held out. Lower halo.min_cluster_stars, set "
            "creek.folds to 0, or set creek.train_on to another sample or to 'simulated'."
        )
    shuffled = stream(seed, "creek_folds").permutation(clusters).tolist()
    return [[], *(shuffled[fold::folds] for fold in range(min(folds, len(clusters))))]
