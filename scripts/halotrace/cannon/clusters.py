"""Abundances inside clusters, whose stars should all agree."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import linregress, median_abs_deviation

from halotrace.labels import describe_label, find_label

MIN_MEMBERS = 5
_TRENDS = ("Teff", "logg")


def cluster_scatter(stars: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """For each ``cluster`` and abundance: the median, the robust scatter, the median error, and
    the slopes with Teff (per K) and log g (per dex) and their errors."""
    against = [find_label(names, quantity) for quantity in _TRENDS]
    abundances = [n for n in names if describe_label(n).quantity in ("metallicity", "abundance")]
    rows = []
    for cluster, members in stars.dropna(subset=list(names)).groupby("cluster"):
        for name in abundances if len(members) >= MIN_MEMBERS else ():
            values = members[name]
            row = [cluster, name, len(members), values.median()]
            row += [median_abs_deviation(values, scale="normal"), members[f"e_{name}"].median()]
            for other in against:
                fit = linregress(members[other], values) if other else None
                row += [fit.slope, fit.stderr] if fit else [np.nan, np.nan]
            rows.append(row)
    slopes = [f"{prefix}slope_{quantity}" for quantity in _TRENDS for prefix in ("", "e_")]
    columns = ["cluster", "label", "stars", "median", "scatter", "median_error", *slopes]
    return pd.DataFrame(rows, columns=columns)
