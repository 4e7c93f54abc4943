"""Goodness of fit and the error budget: the paper's Figures 11 and 13."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from halotrace.cannon.error_budget import error_curve
from halotrace.figures.canvas import BLUE, VERMILION, axis_title, draw_stars, note, panels, span


def chi_square_histogram(labels: pd.DataFrame) -> Figure:
    """Figure 11."""
    values = labels["r_chi_sq"].dropna()
    top = max(2.0, span(values.to_numpy(), tail=1)[1])
    figure, (axes,) = panels(1, size=5.5)
    axes.hist(values, bins=80, range=(0, top), color=BLUE, histtype="stepfilled")
    axes.axvline(1, color="k", linestyle="--", linewidth=0.8)
    axes.set(xlabel="Reduced chi-square", ylabel="Stars")
    beyond = f"{(values > top).sum():,} beyond the axis"
    note(axes, f"{len(values):,} stars, median {values.median():.2f}\n{beyond}", right=True)
    return figure


def errors_against_snr(labels: pd.DataFrame, curves: pd.DataFrame) -> Figure:
    """Figure 13, with a panel for each row of ``error_budget.fit_error_curves``."""
    figure, grid = panels(len(curves))
    snr = labels["snr"].to_numpy()
    limits = span(snr, tail=1)
    x = np.linspace(max(limits[0], np.nan_to_num(labels["snr"].min())), limits[1], 200)
    for axes, curve in zip(grid, curves.to_dict("records"), strict=True):
        error = labels[f"e_{curve['label']}"].to_numpy()
        draw_stars(axes, snr, error, limits, (0, span(error, tail=1)[1]))
        axes.plot(x, error_curve(x, curve["A"], curve["B"], curve["C"]), color=VERMILION)
        text = "A = {A:.3g}\nB = {B:.3g}\nC = {C:.3g}\nR² = {r_squared:.2f}".format_map(curve)
        note(axes, text, right=True)
        axes.set(xlabel="S/N per pixel", ylabel=axis_title(curve["label"], "Error in "))
    return figure
