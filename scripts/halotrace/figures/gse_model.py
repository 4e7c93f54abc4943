"""What the population model finds: GSE's chemistry, the check of the fit, and the purity."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from halotrace.figures.canvas import BLUE, VERMILION, axis_title, note, panels

FE_H = "[Fe/H] (dex)"
NOT_DETECTED = "GSE is not detected."


def empty_figure(reason: str) -> Figure:
    """What stands in for a figure that has nothing to show."""
    figure, (axes,) = panels(1, size=5)
    axes.set_axis_off()
    note(axes, reason)
    return figure


def _band(axes: Axes, x: Any, table: pd.DataFrame, name: str, colour: str, label: str) -> None:
    axes.plot(x, table[name], color=colour, label=label)
    lower = table[f"{name}_lower"]
    upper = table[f"{name}_upper"]
    axes.fill_between(x, lower, upper, color=colour, alpha=0.25, linewidth=0)


def own_chemistry(metallicities: pd.DataFrame, trends: pd.DataFrame) -> Figure:
    """GSE's distribution of [Fe/H], and each ratio along [Fe/H] beside the in-situ stars'."""
    if metallicities.empty:
        return empty_figure(NOT_DETECTED)
    ratios = trends.groupby("label", sort=False)
    figure, (first, *others) = panels(1 + len(ratios), size=3.4)
    _band(first, metallicities["fe_h"], metallicities, "density", VERMILION, "GSE")
    first.set(xlabel=FE_H, ylabel="Density of GSE's stars (1/dex)")
    for axes, (label, trend) in zip(others, ratios, strict=True):
        _band(axes, trend["fe_h"], trend, "gse", VERMILION, "GSE")
        _band(axes, trend["fe_h"], trend, "in_situ", BLUE, "in situ")
        axes.set(xlabel=FE_H, ylabel=axis_title(str(label)))
    if others:
        others[0].legend(frameon=False)
    return figure


def observed_and_predicted(check: pd.DataFrame) -> Figure:
    """The 16th, 50th and 84th percentiles of each velocity, by [Fe/H]."""
    check = check[check["group"].str.contains("Fe/H")]
    if check.empty:
        return empty_figure("Too few stars have velocities.")
    figure, grid = panels(3, size=4)
    for axes, (quantity, rows) in zip(grid, check.groupby("quantity", sort=False), strict=True):
        predicted = axes.plot(rows["fe_h"], rows.filter(like="predicted_"), "_-", color=BLUE)
        observed = axes.plot(rows["fe_h"], rows.filter(like="observed_"), "ko", markersize=4)
        for fe_h in rows["fe_h"][~rows["passed"]]:
            axes.axvspan(fe_h - 0.1, fe_h + 0.1, color=VERMILION, alpha=0.3, linewidth=0)
        axes.set(xlabel=FE_H, ylabel=f"{quantity} (km/s)")
    axes.legend([observed[0], predicted[0]], ["observed", "predicted"], frameon=False)
    return figure


def purity_and_completeness(by_threshold: pd.DataFrame, completeness: pd.DataFrame) -> Figure:
    """Both along the threshold in each probability, and the candidates' completeness by [Fe/H]."""
    if by_threshold["purity"].isna().all():
        return empty_figure(NOT_DETECTED)
    figure, (*left, right) = panels(3, size=4)
    for axes, (name, rows) in zip(left, by_threshold.groupby("probability"), strict=True):
        _band(axes, rows["threshold"], rows, "purity", VERMILION, "purity")
        _band(axes, rows["threshold"], rows, "completeness", BLUE, "completeness")
        axes.set(xlabel=f"Threshold in {name}", ylabel="Share", xlim=(0, 1), ylim=(0, 1.03))
    left[0].legend(frameon=False, loc="lower left")

    # The two outer bins have no outer edge.
    low = completeness["fe_h_low"]
    high = completeness["fe_h_high"]
    middle = (np.maximum(low, high - 0.4) + np.minimum(high, low + 0.4)) / 2
    middle = middle.where(np.isfinite(low), high - 0.2).where(np.isfinite(high), low + 0.2)
    _band(right, middle, completeness, "completeness", BLUE, "GSE's stars")
    right.plot(middle, completeness["recall"], "ks", label="reference members")
    right.set(xlabel=FE_H, ylabel="Share among the candidates", ylim=(-0.03, 1.25))
    right.legend(frameon=False, loc="upper right")
    return figure
