"""Models that each leave out one fold of the training stars."""

from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ints
from halotrace.cannon.flux_model import FluxModel
from halotrace.cannon.training import fit_flux_model
from halotrace.errors import DataError


def assign_folds(stars: int, folds: int, *, seed: int) -> Ints:
    """Each star's fold, at random and as evenly as can be."""
    if stars < folds:
        raise DataError(
            f"{stars} training stars cannot fill {folds} folds. Lower validation.folds."
        )
    return np.random.default_rng(seed).permutation(stars) % folds


def train_folds(
    labels: pd.DataFrame, flux: Floats, flux_error: Floats, folds: Ints, **options: Any
) -> list[FluxModel]:
    """For each fold, the model of all the others. ``options`` go to ``fit_flux_model``."""
    try:
        return [
            fit_flux_model(labels[kept], flux[kept], flux_error[kept], **options)
            for kept in (folds != fold for fold in range(folds.max() + 1))
        ]
    except DataError as error:
        raise DataError(f"With one fold of the {len(folds)} stars held out: {error}") from None
