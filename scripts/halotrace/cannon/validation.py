"""Out-of-fold labels against the reference labels: the paper's Table 1."""

from collections.abc import Sequence

import pandas as pd

from halotrace.errors import DataError
from halotrace.labels import describe_label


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
