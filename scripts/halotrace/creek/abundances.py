"""Which abundances to cluster on, and how well each tells clusters apart (section 4.1)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.errors import DataError, suggest
from halotrace.labels import chemical_labels, describe_label, find_label

LIGHT_ELEMENTS = ("Li", "C", "N", "O", "Na", "Al")
"""These differ among the stars of one globular cluster, or change as a star climbs the branch."""
MAX_RATIOS = 4
MIN_MEASURED = 0.9
USUAL_ERROR_DEX = 0.05


def choose_abundances(stars: pd.DataFrame) -> list[str]:
    """The metallicity, and the most precise ratios among those that nearly all stars have."""
    names = [name for name in chemical_labels(stars) if stars[name].nunique() > 1]
    ratios = [
        name
        for name in names
        if describe_label(name).quantity == "abundance"
        and describe_label(name).element not in LIGHT_ELEMENTS
        and stars[name].notna().mean() >= MIN_MEASURED
    ]
    ratios.sort(key=lambda name: typical_errors(stars, [name])[0])
    chosen = [*filter(None, [find_label(names, "metallicity")]), *ratios[:MAX_RATIOS]]
    if not chosen:
        raise DataError("No abundance is measured and varies. Give the sample FeH, or MgFe.")
    return chosen


def require_abundances(stars: pd.DataFrame, names: Sequence[str]) -> None:
    for name in names:
        if name not in stars:
            hint = suggest(name, chemical_labels(stars))
            raise DataError(f"halo.abundances names '{name}', which the sample lacks. {hint}")
        if (count := stars[name].nunique()) < 2:
            fault = "constant" if count else "empty, or flagged or imprecise for every star"
            raise DataError(f"The abundance '{name}' is {fault}. Leave it out of halo.abundances.")


def filled_abundances(stars: pd.DataFrame, names: Sequence[str]) -> Floats:
    """(stars, names). A gap takes the value of the star that is next in the first abundance.

    Any one value for all gaps would make a false group of the stars that have them.
    """
    ranked = stars[list(names)].reset_index(drop=True).sort_values(names[0], kind="stable")
    return ranked.ffill().bfill().sort_index().to_numpy(dtype=float)


def typical_errors(stars: pd.DataFrame, names: Sequence[str]) -> Floats:
    errors = stars.reindex(columns=[f"e_{name}" for name in names])
    return errors.median().fillna(USUAL_ERROR_DEX).to_numpy(dtype=float)


def rank_elements(stars: pd.DataFrame) -> pd.DataFrame:
    """Equation 19: ``p`` is the mean difference inside a ``cluster`` over that between two."""
    rows = []
    for name in chemical_labels(stars):
        members = stars.dropna(subset=["cluster", name])
        everyone = _pair_sums(members[name])
        inside = sum((_pair_sums(own) for _, own in members.groupby("cluster")[name]), np.zeros(2))
        with np.errstate(invalid="ignore", divide="ignore"):
            ratio = np.divide(*inside) / np.divide(*(everyone - inside))
        rows.append((name, float(ratio), int(stars[name].count())))
    table = pd.DataFrame(rows, columns=["label", "p", "stars"])
    return table.sort_values("p", ignore_index=True)


def _pair_sums(values: "pd.Series[float]") -> Floats:
    """The sum of absolute differences over all pairs, and the number of pairs."""
    count = len(values)
    total = np.sort(values.to_numpy()) @ (2 * np.arange(count) - count + 1)
    return np.array([total, count * (count - 1) / 2])
