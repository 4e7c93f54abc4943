"""Fitted labels against the reference labels: the paper's Table 1."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halotrace.labels import describe_label, plain_column


def score_labels(fits: pd.DataFrame, reference: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A row per label, over the stars that were fitted. The two tables' rows correspond.

    ``bias`` is the mean of fitted less reference. ``coverage_68`` is the share of stars for
    which that difference is within ``e_<label>`` and any reference error, in quadrature.
    Columns that start with ``plain_`` are the same for the plain Cannon. ``predicted_rmse``
    is that of the predicted value, and ``unflagged_rmse`` leaves out stars with ``flag_<label>``.
    """
    rows = []
    for name in names:
        row = {"label": name, "unit": describe_label(name).unit, "stars": fits[name].count()}
        theirs = reference.get(f"e_{name}", 0 * reference[name]).fillna(0)
        for prefix, column in {"": name, "plain_": plain_column(fits, name)}.items():
            residual = fits[column] - reference[name]
            error = fits[f"e_{column}"]
            scores = {
                "rmse": (residual**2).mean() ** 0.5,
                "bias": residual.mean(),
                "coverage_68": (residual.abs() <= np.hypot(error, theirs))[residual.notna()].mean(),
                "median_error": error.median(),
            }
            row |= {prefix + key: value for key, value in scores.items()}
        predicted = fits.get(f"predicted_{name}", fits[name])
        row["predicted_rmse"] = ((predicted - reference[name]) ** 2).mean() ** 0.5
        unflagged = (fits.get(f"flag_{name}", 0 * fits[name]) == 0) & fits[name].notna()
        row["unflagged_stars"] = unflagged.sum()
        row["unflagged_rmse"] = ((fits[name] - reference[name])[unflagged] ** 2).mean() ** 0.5
        rows.append(row)
    return pd.DataFrame(rows)
