"""The abundances that the population model takes from a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halotrace.errors import DataError
from halotrace.gse.features import abundance_labels
from halotrace.labels import describe_label

MIN_MEASURED = 30
MAX_RATIOS = 40
MIXED_ELEMENTS = ("Li", "C", "N")
"""These change as a star climbs the giant branch, so they are used only if they are chosen."""


def measured_abundances(
    stars: pd.DataFrame, chosen: Sequence[str] | None
) -> tuple[pd.DataFrame, list[str]]:
    """Each label and its ``e_<label>``, and the labels, of which the metallicity is the first.

    A value is missing (NaN) if its ``flag_<label>`` is set. A ratio that hardly any star has, or
    that does not vary, is left out. An error that is not given is taken to be the label's usual
    one or, if it has none, zero: the model's own scatter then takes it up.
    """
    candidates = abundance_labels(stars.columns, chosen)
    if chosen is None:
        candidates = [n for n in candidates if describe_label(n).element not in MIXED_ELEMENTS]
    table: dict[str, pd.Series[float]] = {}
    labels: list[str] = []
    for label in candidates:
        given = stars.reindex(columns=[label, f"e_{label}", f"flag_{label}"])
        given = given.apply(pd.to_numeric, errors="coerce").astype(float)
        values, errors, flags = (column for _, column in given.items())
        values = values.where(np.isfinite(values) & ~np.isinf(errors) & (flags.fillna(0) == 0))
        if labels:
            fitted = values[table[labels[0]].notna()]
            if fitted.count() < MIN_MEASURED or fitted.nunique() < 2:
                continue
        errors = errors.where(values.notna() & (errors >= 0))
        table[label] = values
        table[f"e_{label}"] = errors.fillna(errors.median() if errors.count() else 0)
        labels.append(label)
    if len(labels) - 1 > MAX_RATIOS:
        raise DataError(
            f"The stars have {len(labels) - 1} abundance ratios, and the GSE model takes at most "
            f"{MAX_RATIOS}. Choose some with gse.features."
        )
    return pd.DataFrame(table), labels
