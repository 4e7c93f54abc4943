"""Abundance ratios that tell GSE from stars born in the Milky Way (the paper's section 5.2)."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import gaussian_kde

from halotrace.arrays import Floats

MIN_STARS = 10


def ratio_names(stars: pd.DataFrame, elements: Sequence[str]) -> list[str]:
    """Every pair of those elements that the stars have, as ``Ca/Ti``."""
    return ["/".join(pair) for pair in combinations([e for e in elements if e in stars], 2)]


def choose_highlights(
    stars: pd.DataFrame, wanted: Sequence[str], forest: pd.DataFrame
) -> list[str]:
    """Those of ``wanted`` that the stars have, or else the forest's three best."""
    known = [name for name in wanted if set(name.split("/")) <= set(stars.columns)]
    ranked = forest.astype({"importance": float}).groupby("ratio")["importance"].mean()
    return known or list(ranked.sort_values(ascending=False).index[:3])


def ratios_of(stars: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    pairs = {name: name.split("/") for name in names}
    return pd.DataFrame({name: stars[a] - stars[b] for name, (a, b) in pairs.items()})


def density(values: "pd.Series[float]", grid: Floats) -> Floats:
    """A kernel density estimate; NaN for too few stars."""
    if values.nunique() < MIN_STARS:
        return np.full(grid.shape, np.nan)
    return np.asarray(gaussian_kde(values.dropna().to_numpy())(grid))


def _peak(values: "pd.Series[float]") -> float:
    if values.nunique() < MIN_STARS:
        return np.nan
    grid = np.linspace(values.quantile(0.02), values.quantile(0.98), 201)
    return float(grid[np.argmax(density(values, grid))])


def peaks_and_overlaps(samples: Mapping[str, pd.DataFrame], names: Sequence[str]) -> pd.DataFrame:
    """Figure 8's numbers: each sample's peak, and its stars within the candidates' 68% range."""
    tables = {sample: ratios_of(stars, names) for sample, stars in samples.items()}
    rows = []
    for name in names:
        low, high = tables["candidates"][name].quantile([0.16, 0.84])
        for sample, table in tables.items():
            values = table[name].dropna()
            inside = values.between(low, high)
            shape = [_peak(values), *values.quantile([0.16, 0.84])]
            rows.append([name, sample, len(values), *shape, inside.sum(), inside.mean()])
    columns = ["ratio", "sample", "stars", "peak", "p16", "p84", "overlap", "overlap_share"]
    return pd.DataFrame(rows, columns=columns)
