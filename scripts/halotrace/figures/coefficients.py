"""The model's linear coefficients: the paper's Figure 12."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from halotrace.arrays import Floats
from halotrace.cannon.flux_model import FluxModel
from halotrace.figures.canvas import BLUE, VERMILION, span, wavelength_axis
from halotrace.labels import describe_label


def linear_coefficients(model: FluxModel, example: Floats, lines: pd.DataFrame) -> Figure:
    """A spectrum, then the change in flux per standard deviation of each label, with its lines."""
    x, title = wavelength_axis(model.wavelength)
    rows = len(model.label_names) + 1
    height = 1.05 * rows + 1
    figure = Figure(figsize=(12, height))
    margins = {"left": 0.08, "right": 0.98, "bottom": 0.55 / height, "top": 1 - 0.4 / height}
    top, *grid = figure.subplots(rows, sharex=True, gridspec_kw={"hspace": 0.08, **margins})
    top.plot(x, example, color="k", linewidth=0.5)
    top.set(ylabel="Flux", xlim=(x.min(), x.max()))
    is_linear = model.powers.sum(axis=1) == 1
    for axes, name, powers in zip(grid, model.label_names, model.powers.T, strict=True):
        label = describe_label(name)
        theta = model.theta[is_linear & (powers == 1)].sum(axis=0)
        if np.isfinite(model.wavelength).all():
            centres = lines["wavelength"][lines["element"] == label.element]
            style = {"colors": VERMILION, "linestyles": "--", "linewidths": 0.6}
            axes.vlines(centres, 0, 1, transform=axes.get_xaxis_transform(), **style)
        axes.plot(x, np.where(np.isfinite(model.scatter), theta, np.nan), color=BLUE, linewidth=0.6)
        axes.set(ylabel=label.symbol, ylim=span(theta, tail=0))
    grid[-1].set_xlabel(title)
    return figure
