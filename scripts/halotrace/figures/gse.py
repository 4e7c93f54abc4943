"""The GSE candidates' chemistry and orbits: the paper's Figures 6 to 10 and 14."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from halotrace.figures.canvas import (
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
    VERMILION,
    axis_title,
    note,
    panels,
    span,
)
from halotrace.figures.corner import Corner
from halotrace.figures.gse_model import empty_figure
from halotrace.gse.features import CONSTANT
from halotrace.gse.ratios import density, ratios_of

COLOURS = {"thick disc": GREEN, "halo": BLUE, "candidates": VERMILION, "reference members": "k"}
MAX_POINTS = 1000
NO_RATIOS = "The stars have no two of these elements."


def posterior_corner(draws: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    """Figure 6. Without draws, the coefficients and their errors."""
    if summary.empty:
        return empty_figure("The paper's classifier could not be fitted.")
    titles = {term: "constant" if term == CONSTANT else f"β [{term}/H]" for term in summary["term"]}
    if draws.empty:
        figure, (axes,) = panels(1, size=7)
        axes.errorbar(list(titles.values()), summary["mean"], summary["std"], fmt="o", color=BLUE)
        axes.set_ylabel("The paper's coefficient")
        return figure
    corner = Corner([draws], titles)
    correlation = draws.corr().to_numpy()
    for index, row in enumerate(summary.to_dict("records")):
        counts, edges = np.histogram(draws[row["term"]], 30, corner.limits[row["term"]])
        corner.curve(index, (edges[1:] + edges[:-1]) / 2, 0.7 * counts / counts.max(), BLUE)
        text = "{mean:.2f} ± {std:.2f}\n95%: {lower_95:.1f} to {upper_95:.1f}".format_map(row)
        corner.note(index, index, text)
    for column, line in corner.pairs():
        corner.histogram2d(draws, column, line)
        corner.note(column, line, f"r = {correlation[column, line]:.2f}")
    return corner.figure


def ratio_corner(samples: Mapping[str, pd.DataFrame], names: Sequence[str]) -> Figure:
    """Figures 7 and 14. Curves use every star, and points at most ``MAX_POINTS`` of a sample."""
    if not names:
        return empty_figure(NO_RATIOS)
    tables = {sample: ratios_of(samples[sample], names) for sample in COLOURS}
    corner = Corner(list(tables.values()), {name: f"[{name}] (dex)" for name in names})
    for sample, table in tables.items():
        shown = table[:: 1 + len(table) // MAX_POINTS]
        corner.scatter(shown, COLOURS[sample], f"{sample} ({len(table):,})")
    for index, name in enumerate(names):
        grid = np.linspace(*corner.limits[name], 60)
        curves = {sample: density(table[name], grid) for sample, table in tables.items()}
        top = np.nan_to_num(list(curves.values())).max() or 1
        for sample, curve in curves.items():
            corner.curve(index, grid, curve / top, COLOURS[sample])
    corner.axes.legend(loc="upper right", markerscale=5, frameon=False)
    return corner.figure


def ratio_densities(
    samples: Mapping[str, pd.DataFrame], peaks: pd.DataFrame, names: Sequence[str]
) -> Figure:
    """Figure 8, from the table of ``ratios.peaks_and_overlaps``."""
    if not names:
        return empty_figure(NO_RATIOS)
    figure, grid = panels(len(names), size=4)
    tables = {sample: ratios_of(samples[sample], names) for sample in ("candidates", "halo")}
    for axes, name in zip(grid, names, strict=True):
        x = np.linspace(*span(*(table[name].to_numpy() for table in tables.values()), tail=1), 200)
        found = peaks[peaks["ratio"] == name].set_index("sample").to_dict("index")
        for sample, table in tables.items():
            colour = COLOURS[sample]
            axes.plot(x, density(table[name], x), color=colour, label=sample)
            axes.axvline(found[sample]["peak"], color=colour, linestyle="--", linewidth=0.8)
            axes.axvspan(found[sample]["p16"], found[sample]["p84"], color=colour, alpha=0.1)
        text = "{overlap} of {stars} halo stars\nin the candidates' range"
        note(axes, text.format_map(found["halo"]))
        top = 1.2 * axes.get_ylim()[1]
        axes.set(xlabel=f"[{name}] (dex)", ylabel="Density (1/dex)", ylim=(0, top))
    grid[0].legend(loc="upper right", frameon=False)
    return figure


def abundance_histograms(samples: Mapping[str, pd.DataFrame], labels: Sequence[str]) -> Figure:
    """Figure 9: each sample's histogram, scaled to its peak, with its median and 68% range."""
    figure, grid = panels(len(labels), size=3.4)
    colours = [BLUE, PURPLE, ORANGE, GREEN, VERMILION, "k"] * len(samples)
    for axes, name in zip(grid, labels, strict=True):
        values = {
            sample: stars[name].dropna() for sample, stars in samples.items() if name in stars
        }
        limits = span(*(column.to_numpy() for column in values.values()), tail=0.5)
        for sample, column in values.items():
            counts, edges = np.histogram(column, 20, limits)
            low, middle, high = column.quantile([0.16, 0.5, 0.84])
            text = (
                f"{sample} ({len(column):,}): {middle:.2f} +{high - middle:.2f} -{middle - low:.2f}"
            )
            colour = colours[list(samples).index(sample)]
            axes.stairs(counts / max(counts.max(), 1), edges, color=colour, label=text)
        axes.set(
            xlabel=axis_title(name),
            ylabel="Relative frequency",
            ylim=(0, 1.1 + 0.15 * len(samples)),
        )
        axes.legend(loc="upper left", fontsize=7, frameon=False, handlelength=1)
    return figure


def orbit_planes(stars: pd.DataFrame, box: Mapping[str, Any]) -> Figure:
    """Figure 10, of the stars whose orbits played no part in choosing them."""
    stars = stars.assign(E=stars["E"] / 1e5)[stars["checkable"]]
    top = stars[stars["top_candidate"]]
    figure, grid = panels(2, size=6)
    titles = {"E": "E (10⁵ km²/s²)", "sqrt_Jr": "√Jr (√(kpc km/s))"}
    for axes, (name, title) in zip(grid, titles.items(), strict=True):
        limits = [span(stars[n].to_numpy(), tail=0.05) for n in ("Lz", name)]
        counts, *_ = np.histogram2d(stars["Lz"], stars[name], 120, limits)
        shade = np.ma.log10(counts.T)
        extent = (*limits[0], *limits[1])
        axes.imshow(shade, "Greys", vmin=-0.7, origin="lower", extent=extent, aspect="auto")
        for inside, marker, label in (
            (False, "*", "top candidates"),
            (True, "D", "and in the box"),
        ):
            part = top[top["dynamical"] == inside]
            style: dict[str, Any] = {
                "vmin": 0,
                "vmax": 1,
                "s": 12 if inside else 28,
                "linewidths": 0,
                "rasterized": True,
            }
            dots = axes.scatter(
                part["Lz"], part[name], c=part["ecc"], marker=marker, label=label, **style
            )
        axes.set(xlabel="Lz (kpc km/s)", ylabel=title, xlim=limits[0], ylim=limits[1])
    low, high = box["sqrt_jr"]
    grid[1].add_patch(
        Rectangle((-box["max_lz"], low), 2 * box["max_lz"], high - low, fill=False, color=VERMILION)
    )
    grid[0].legend(loc="lower left", frameon=False)
    figure.colorbar(dots, ax=grid, label="Eccentricity", fraction=0.06, pad=0.02, aspect=30)
    return figure
