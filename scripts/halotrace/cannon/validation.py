"""Out-of-fold labels against the reference labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Floats, Ids
from halotrace.cannon.model import CannonModel


def label_held_out(
    folds: Sequence[tuple[CannonModel, Bools]],
    flux: Floats,
    flux_error: Floats,
    source_id: Ids,
    *,
    realisations: int,
    seed: int,
) -> pd.DataFrame:
    """Each star's fit and ``fold``, given each fold's model and the stars that it left out."""

    def label(fold: int) -> pd.DataFrame:
        model, stars = folds[fold]
        # A copy, so that its large tables go as soon as the fold is done.
        fits = replace(model).infer(
            flux[stars],
            flux_error[stars],
            realisations=realisations,
            seed=seed,
            source_id=source_id[stars],
        )
        return fits.set_axis(np.flatnonzero(stars)).assign(fold=fold)

    return pd.concat(map(label, range(len(folds)))).sort_index()


def with_reference(
    fits: pd.DataFrame, reference: pd.DataFrame, names: Sequence[str]
) -> pd.DataFrame:
    """The fits beside each star's id, S/N, ``reference_<label>`` and ``e_reference_<label>``."""
    renamed = {p + name: f"{p}reference_{name}" for name in names for p in ("", "e_")}
    known = reference.filter(items=list(renamed)).rename(columns=renamed)
    return pd.concat([reference[["source_id", "snr"]], fits, known], axis=1)
