"""Comparing two nodes of the hierarchy, as the thesis does with the two parts of GSE."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp
from sklearn.linear_model import Ridge
from sklearn.preprocessing import PolynomialFeatures

from halotrace.arrays import Floats, Ints
from halotrace.creek.hierarchy import Hierarchy, overlaps
from halotrace.creek.sample import rows_of_each
from halotrace.errors import ConfigError
from halotrace.labels import chemical_labels, find_label

GSE_STREAM = "GES"
"""What Horta et al. (2023) and the thesis call GSE."""
BIN_DEX = 0.2
MIN_PER_BIN = 3
_COMPARED = ["quantity", "stars_first", "stars_second", "median_first", "median_second"]


def find_pair(
    stars: pd.DataFrame, hierarchy: Hierarchy, wanted: str | Sequence[int] | None
) -> tuple[int, int] | None:
    """Two nodes as given, or the two separate nodes that best share out a named structure.

    By default that is GSE, or else the largest stream, or else the whole sample.
    """
    streams = rows_of_each(stars, "stream")
    if wanted is None and streams:
        wanted = max(streams, key=lambda name: (name == GSE_STREAM, len(streams[name])))
    if wanted is None:
        return _two_parts(hierarchy, hierarchy.order)
    if not isinstance(wanted, str):
        if max(wanted) >= len(hierarchy.nodes):
            raise ConfigError(f"creek.compare: choose nodes below {len(hierarchy.nodes)}.")
        return wanted[0], wanted[1]
    known = streams | rows_of_each(stars, "cluster")
    if wanted not in known:
        raise ConfigError(f"creek.compare: '{wanted}' is not one of {', '.join(known)}.")
    return _two_parts(hierarchy, known[wanted])


def _two_parts(hierarchy: Hierarchy, rows: Ints) -> tuple[int, int] | None:
    """The pair with the greatest product of their homogeneities and completenesses, if any."""
    by_stop = np.argsort(hierarchy.nodes[:, 1], kind="stable")
    start, stop = hierarchy.nodes[by_stop].T
    merit = overlaps(hierarchy, rows)[by_stop] ** 2 / (stop - start)
    earlier = np.searchsorted(stop, start, side="right")
    product = merit * np.r_[0, np.maximum.accumulate(merit)][earlier]
    if not product.any():
        return None
    second = product.argmax()
    return int(by_stop[merit[: earlier[second]].argmax()]), int(by_stop[second])


def compare_stars(
    first: pd.DataFrame, second: pd.DataFrame, used: Sequence[str], halo: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Two-sample KS tests of the energy, Lz and every abundance.

    The groups were drawn on their orbits and on the abundances ``used``, so those differ partly by
    construction, and are marked ``used_in_clustering``. Any other abundance would inherit that
    difference through its trend with them. So it is tested as residuals from that trend, which is
    fitted to the whole ``halo``, or else to the two groups.
    """
    clustered_on = {"E", "Lz", *used}
    if find_label(used, "metallicity"):
        # [M/H] is as good as used if [Fe/H] is.
        clustered_on.update(name for name in first.columns if find_label([name], "metallicity"))
    halo = pd.concat([first, second]) if halo is None else halo
    given = [name for name in ["E", "Lz", "Lperp", *used] if name in halo]
    rows = []
    for name in ["E", "Lz", *chemical_labels(first)]:
        one, other = (side.dropna(subset=name) for side in (first, second))
        if min(len(one), len(other)) < MIN_PER_BIN:
            continue
        if name in clustered_on:
            test = ks_2samp(one[name], other[name])
        else:
            residuals = _residuals(name, given, halo.dropna(subset=name), [one, other])
            test = ks_2samp(residuals[0], residuals[1])
        summary = name, len(one), len(other), one[name].median(), other[name].median()
        rows.append((*summary, test.statistic, test.pvalue, name in clustered_on))
    return pd.DataFrame(rows, columns=[*_COMPARED, "ks", "p_value", "used_in_clustering"])


def with_offsets(tests: pd.DataFrame, offsets: pd.DataFrame, used: Sequence[str]) -> pd.DataFrame:
    """The tests beside ``compare_populations``'s offsets, with a row for every abundance.

    A KS test takes no account of the groups' parameters or of the response, as the offset does.
    """
    offsets = offsets.rename(columns={"label": "quantity"})
    untested = offsets[~offsets["quantity"].isin(tests["quantity"])]
    untested = untested.assign(used_in_clustering=untested["quantity"].isin(used))
    table = pd.concat([tests.merge(offsets, how="left", on="quantity"), untested])
    table = table.astype({"measured": "boolean", "used_in_clustering": bool})
    return table.reset_index(drop=True)


def _residuals(
    name: str, given: Sequence[str], halo: pd.DataFrame, sides: Sequence[pd.DataFrame]
) -> list[Floats]:
    """Each side's ``name``, less a quadratic in the ``given`` columns, whose gaps count as 0."""
    centre = halo[list(given)].mean()
    spread = halo[list(given)].std()

    def terms(stars: pd.DataFrame) -> Floats:
        scaled = ((stars[list(given)] - centre) / spread).fillna(0).clip(-4, 4)
        return np.asarray(PolynomialFeatures(2).fit_transform(scaled))

    trend = Ridge().fit(terms(halo), halo[name])
    return [side[name].to_numpy() - trend.predict(terms(side)) for side in sides]


def binned_trends(stars: pd.DataFrame, against: str | None) -> pd.DataFrame:
    """Each ``part``'s mean abundances, with their errors, in bins of the abundance ``against``."""
    if against is None:
        return pd.DataFrame(columns=["part", "label", "bin", "stars", "mean", "error"])
    centre = ((stars[against] // BIN_DEX + 0.5) * BIN_DEX).round(3)
    names = [name for name in chemical_labels(stars) if name != against]
    long = stars.assign(bin=centre).melt(["part", "bin"], names, var_name="label")
    each = long.astype({"value": float}).groupby(["part", "label", "bin"])["value"]
    table = each.agg(stars="count", mean="mean", error="sem").reset_index()
    return table[table["stars"] >= MIN_PER_BIN]
