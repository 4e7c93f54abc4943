"""The training set, cross-validation and errors: the paper's Figures 1 to 3 and 11 to 13."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from halotrace.arrays import Floats
from halotrace.cannon.error_curves import error_curve
from halotrace.cannon.flux_model import FluxModel
from halotrace.figures.canvas import (
    BLUE,
    VERMILION,
    axis_title,
    note,
    panels,
    plot_points,
    span,
    wavelength_axis,
)
from halotrace.labels import describe_label, find_label


def kiel_diagram(training: pd.DataFrame, names: Sequence[str]) -> Figure:
    """Figure 1. Without Teff and log g among the labels, it shows the first two that there are."""
    teff, logg, metals = (find_label(names, kind) for kind in ("Teff", "logg", "metallicity"))
    x, y = (teff, logg) if teff and logg else (names[0], names[min(1, len(names) - 1)])
    figure, (axes,) = panels(1, size=5.5)
    dots = axes.scatter(
        training[x], training[y], c=training[metals] if metals else BLUE, s=7, linewidths=0
    )
    if metals:
        figure.colorbar(dots, label=axis_title(metals))
    if f"e_{x}" in training and f"e_{y}" in training:
        errors = {"xerr": training[f"e_{x}"].median(), "yerr": training[f"e_{y}"].median()}
        axes.errorbar(training[x].quantile(0.01), training[y].quantile(0.98), color="k", **errors)
    if teff and logg:
        axes.invert_xaxis()
        axes.invert_yaxis()
    axes.set(xlabel=axis_title(x), ylabel=axis_title(y))
    note(axes, f"{len(training):,} training stars")
    return figure


def one_to_one(stars: pd.DataFrame, names: Sequence[str]) -> Figure:
    """Figure 2, from out-of-fold labels with ``reference_<label>`` beside them."""
    figure, grid = panels(len(names))
    for axes, name in zip(grid, names, strict=True):
        fitted = stars[name].to_numpy()
        reference = stars[f"reference_{name}"].to_numpy()
        limits = span(fitted, reference)
        plot_points(axes, fitted, reference, limits, limits)
        residual = stars[name] - reference
        for sigmas, style in ((0, "--"), (-2, ":"), (2, ":")):
            through = (limits[0], limits[0] + sigmas * residual.std())
            axes.axline(through, slope=1, color="k", linestyle=style, linewidth=0.8)
        ours = stars[f"e_{name}"].median()
        theirs = stars.get(f"e_reference_{name}", pd.Series([0.0])).median()
        low, high = limits
        corner = (high - 0.15 * (high - low), low + 0.15 * (high - low))
        axes.errorbar(*corner, xerr=ours, yerr=theirs, color="k", linewidth=1)
        errors = f"{ours:.2g}, {theirs:.2g}" if theirs else f"{ours:.2g}"
        note(axes, f"{_moments(residual)}\nmedian errors {errors}")
        axes.set(xlabel=axis_title(name, "Cannon "), ylabel=axis_title(name, "Reference "))
    return figure


def residuals(stars: pd.DataFrame, names: Sequence[str]) -> Figure:
    """Figure 3: fitted less reference labels, against the reference Teff (or first label)."""
    against = find_label(names, "Teff") or names[0]
    x = stars[f"reference_{against}"].to_numpy()
    figure, grid = panels(len(names))
    for axes, name in zip(grid, names, strict=True):
        residual = stars[name] - stars[f"reference_{name}"]
        y = residual.to_numpy()
        plot_points(axes, x, y, span(x), span(y, -y))
        axes.axhline(0, color="k", linestyle="--", linewidth=0.8)
        note(axes, _moments(residual))
        axes.set(xlabel=axis_title(against, "Reference "), ylabel=axis_title(name, "Residual in "))
    return figure


def _moments(residual: "pd.Series[float]") -> str:
    return f"mean {residual.mean():.2g}, scatter {residual.std():.3g}"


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
    """Figure 13, with a panel for each row of ``error_curves.fit_error_curves``."""
    figure, grid = panels(len(curves))
    snr = labels["snr"].to_numpy()
    limits = span(snr, tail=1)
    x = np.linspace(max(limits[0], np.nan_to_num(labels["snr"].min())), limits[1], 200)
    for axes, curve in zip(grid, curves.to_dict("records"), strict=True):
        error = labels[f"e_{curve['label']}"].to_numpy()
        plot_points(axes, snr, error, limits, (0, span(error, tail=1)[1]))
        axes.plot(x, error_curve(x, curve["A"], curve["B"], curve["C"]), color=VERMILION)
        text = "A = {A:.3g}\nB = {B:.3g}\nC = {C:.3g}\nR² = {r_squared:.2f}".format_map(curve)
        note(axes, text, right=True)
        axes.set(xlabel="S/N per pixel", ylabel=axis_title(curve["label"], "Error in "))
    return figure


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
