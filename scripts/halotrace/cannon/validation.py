"""Out-of-fold labels against the reference labels: the paper's Table 1."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Floats, Ids
from halotrace.cannon.flux_model import FluxModel
from halotrace.cannon.inference import Inference
from halotrace.errors import DataError
from halotrace.labels import describe_label
from halotrace.parallel import map_threads


def label_held_out(
    folds: Sequence[tuple[FluxModel, Bools]],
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
        fits = Inference(model).infer(
            flux[stars],
            flux_error[stars],
            realisations=realisations,
            seed=seed,
            source_id=source_id[stars],
        )
        return fits.set_axis(np.flatnonzero(stars)).assign(fold=fold)

    return pd.concat(map_threads(label, range(len(folds)))).sort_index()


def with_reference(
    fits: pd.DataFrame, reference: pd.DataFrame, names: Sequence[str]
) -> pd.DataFrame:
    """The fits beside each star's id, S/N, ``reference_<label>`` and ``e_reference_<label>``."""
    renamed = {p + name: f"{p}reference_{name}" for name in names for p in ("", "e_")}
    known = reference.filter(items=list(renamed)).rename(columns=renamed)
    return pd.concat([reference[["source_id", "snr"]], fits, known], axis=1)


def score_labels(fits: pd.DataFrame, reference: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A row per label, over the stars that were fitted. The two tables' rows correspond.

    ``bias`` is the mean of fitted less reference. ``coverage_68`` is the share of stars for
    which that difference is within ``e_<label>``.
    """
    if fits[list(names)].isna().all(axis=None):
        raise DataError("No held-out star could be fitted. Check the training spectra's errors.")
    rows = []
    for name in names:
        residual = (fits[name] - reference[name]).dropna()
        error = fits[f"e_{name}"][residual.index]
        rows.append(
            {
                "label": name,
                "unit": describe_label(name).unit,
                "rmse": (residual**2).mean() ** 0.5,
                "bias": residual.mean(),
                "coverage_68": (residual.abs() <= error).mean(),
                "median_error": error.median(),
                "stars": len(residual),
            }
        )
    return pd.DataFrame(rows)
