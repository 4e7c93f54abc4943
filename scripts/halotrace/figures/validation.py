"""The training set and its cross-validation: the paper's Figures 1 to 3."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from halotrace.figures.canvas import BLUE, axis_title, draw_stars, note, panels, span
from halotrace.labels import find_label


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
        fitted, reference = stars[name].to_numpy(), stars[f"reference_{name}"].to_numpy()
        limits = span(fitted, reference)
        draw_stars(axes, fitted, reference, limits, limits)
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
        draw_stars(axes, x, y, span(x), span(y, -y))
        axes.axhline(0, color="k", linestyle="--", linewidth=0.8)
        note(axes, _moments(residual))
        axes.set(xlabel=axis_title(against, "Reference "), ylabel=axis_title(name, "Residual in "))
    return figure


def _moments(residual: "pd.Series[float]") -> str:
    return f"mean {residual.mean():.2g}, scatter {residual.std():.3g}"
