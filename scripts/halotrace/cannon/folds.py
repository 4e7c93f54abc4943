"""Models that each leave out one fold of the training stars."""

from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ints
from halotrace.cannon.model import CannonModel, train_estimator
from halotrace.errors import DataError
from halotrace.parallel import map_threads


def assign_folds(stars: int, folds: int, *, seed: int) -> Ints:
    """Each star's fold, at random and as evenly as can be."""
    if stars < folds:
        raise DataError(
            f"{stars} training stars cannot fill {folds} folds. Lower validation.folds."
        )
    return np.random.default_rng(seed).permutation(stars) % folds


def train_folds(
    labels: pd.DataFrame, flux: Floats, flux_error: Floats, folds: Ints, **options: Any
) -> list[CannonModel]:
    """For each fold, the model of all the others. ``options`` go to ``train_estimator``."""
    try:
        return map_threads(
            lambda kept: train_estimator(labels[kept], flux[kept], flux_error[kept], **options),
            [folds != fold for fold in range(folds.max() + 1)],
        )
    except DataError as error:
        raise DataError(f"With one fold of the {len(folds)} stars held out: {error}") from None
