"""GSE's own chemistry, from the model's parameters and so free of any selection of candidates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from halotrace.arrays import Floats
from halotrace.gse.membership import interval
from halotrace.gse.metallicity import curve_basis
from halotrace.gse.observations import Observations
from halotrace.gse.priors import CHEMISTRY_OF, Populations

SUMMARY_COLUMNS = [
    "label", "median", "median_lower", "median_upper", "p16", "p84",
    "offset", "offset_lower", "offset_upper",
]  # fmt: skip
TREND_COLUMNS = ["label", "fe_h"] + [
    name + end for name in ("gse", "in_situ", "offset") for end in ("", "_lower", "_upper")
]
METALLICITY_COLUMNS = ["fe_h", "density", "density_lower", "density_upper"]
_SHARES = (0.5, 0.16, 0.84)


@dataclass(frozen=True)
class Chemistry:
    """``summary`` has a row for each label. ``trends`` follows each ratio along [Fe/H], and
    ``metallicities`` is GSE's distribution of [Fe/H], per dex.
    """

    summary: pd.DataFrame
    trends: pd.DataFrame
    metallicities: pd.DataFrame


def no_chemistry(labels: Sequence[str]) -> Chemistry:
    """The tables of a sample in which GSE was not detected."""
    return Chemistry(
        pd.DataFrame({"label": labels}).reindex(columns=SUMMARY_COLUMNS),
        pd.DataFrame(columns=TREND_COLUMNS, dtype=float).astype({"label": "str"}),
        pd.DataFrame(columns=METALLICITY_COLUMNS, dtype=float),
    )


def describe_chemistry(
    observed: Observations, populations: Populations, rng: np.random.Generator
) -> Chemistry:
    """Each of the ``populations``' arrays has a first axis: the peak, and then the draws."""
    points = observed.grid.points
    spacing = points[1] - points[0]
    # The sample's own distribution of [Fe/H] is uncertain too, by its counting noise.
    counts = observed.grid.density * observed.table[observed.labels[0]].count()
    counts = np.vstack([counts, rng.gamma(counts, size=(len(populations.shares) - 1, len(points)))])
    weights = populations.shares[:, 0] * counts
    weights /= weights.sum(axis=1, keepdims=True)
    below = np.cumsum(weights, axis=1) - weights / 2
    rows = [_summary(observed.labels[0], points, below)]

    design = np.vstack([np.ones(len(points)), curve_basis(points)])
    curves = (observed.trend + populations.trends) @ design
    others = populations.shares[:, 1:] / populations.shares[:, 1:].sum(axis=1, keepdims=True)
    in_situ = np.einsum("dpg,dprg->drg", others, curves[:, CHEMISTRY_OF[1:]])
    growth = np.exp(populations.scatter_slope[..., None] * (points + 1))
    shared = np.sum(populations.loadings[:, :, 0] ** 2, axis=1)
    scatter = np.sqrt((populations.scatter[:, 0, :, None] * growth) ** 2 + shared[..., None])

    trends = []
    for index, label in enumerate(observed.labels[1:]):
        gse = curves[:, 0, index]
        offsets = gse - in_situ[:, index]
        reach = 3 * scatter[0, index].max()
        values = np.linspace(gse[0].min() - reach, gse[0].max() + reach, 120)
        deviates = (values - gse[..., None]) / scatter[:, index, :, None]
        row = _summary(label, values, np.einsum("dg,dgv->dv", weights, ndtr(deviates)))
        rows.append(row | interval("offset", np.sum(weights * offsets, axis=1)))
        along = interval("gse", gse) | interval("in_situ", in_situ[:, index])
        trend = pd.DataFrame(
            {"label": label, "fe_h": points, **along, **interval("offset", offsets)}
        )
        trends.append(trend[(below[0] > 0.01) & (below[0] < 0.99)])
    return Chemistry(
        pd.DataFrame(rows, columns=SUMMARY_COLUMNS),
        pd.concat([no_chemistry([]).trends, *trends], ignore_index=True),
        pd.DataFrame({"fe_h": points, **interval("density", weights / spacing, 0)}),
    )


def _summary(label: str, values: Floats, below: Floats) -> dict[str, object]:
    """``below`` is (draws, values): the share of GSE's stars below each value."""
    median, p16, p84 = np.array([np.interp(_SHARES, shares, values) for shares in below]).T
    return {"label": label, **interval("median", median), "p16": p16[0], "p84": p84[0]}
