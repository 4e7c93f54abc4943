"""Which training star is held out of which fit."""

import numpy as np

from halotrace.arrays import Ints
from halotrace.errors import DataError


def assign_folds(stars: int, folds: int, *, seed: int) -> Ints:
    """Each star's fold, at random and as evenly as can be."""
    if stars < folds:
        raise DataError(f"{stars} training stars cannot fill {folds} folds. Lower validation.folds.")
    return np.random.default_rng(seed).permutation(stars) % folds
