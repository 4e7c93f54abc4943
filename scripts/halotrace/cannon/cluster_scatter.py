"""Abundances inside clusters, whose stars should all agree."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import linregress, median_abs_deviation

from halotrace.labels import chemical_labels, find_label

MIN_MEMBERS = 5
_TRENDS = ("Teff", "logg")


def cluster_scatter(stars: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """For each ``cluster`` and abundance: the median, the robust scatter, the median error, and
    the slopes with Teff (per K) and log g (per dex) and their errors."""
    against = [find_label(names, quantity) for quantity in _TRENDS]
    rows = []
    for cluster, everyone in stars.groupby("cluster"):
        for name in chemical_labels(names):
            members = everyone.dropna(subset=[name, *filter(None, against)])
            if len(members) < MIN_MEMBERS:
                continue
            values = members[name]
            row = [cluster, name, len(members), values.median()]
            row += [
                median_abs_deviation(values, scale="normal"),
                np.median(members.get(f"e_{name}", np.nan)),
            ]
            for other in against:
                fit = (
                    linregress(members[other], values)
                    if other and members[other].nunique() > 1
                    else None
                )
                row += [fit.slope, fit.stderr] if fit else [np.nan, np.nan]
            rows.append(row)
    slopes = [f"{prefix}slope_{quantity}" for quantity in _TRENDS for prefix in ("", "e_")]
    columns = ["cluster", "label", "stars", "median", "scatter", "median_error", *slopes]
    return pd.DataFrame(rows, columns=columns)
