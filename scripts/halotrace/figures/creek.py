"""CREEK's reachability plots, its Siamese net's distances, and the comparison of subgroups."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from halotrace.figures.canvas import BLUE, VERMILION, axis_title, note, panels, span
from halotrace.figures.categories import draw_categories

SEGMENT = 10


def reachability_plots(stars: pd.DataFrame) -> Figure:
    """Figures 62 to 65: by significant group, by cluster, by stream and by the actions' spread."""
    stars = stars.sort_values("order").iloc[1:]
    figure = Figure(figsize=(12, 10))
    margins = {"left": 0.07, "right": 0.8, "bottom": 0.05, "top": 0.96, "hspace": 0.08}
    *coloured, spread = figure.subplots(4, sharex=True, gridspec_kw=margins)
    x, y = stars["order"], stars["reachability"].clip(lower=stars["reachability"].median() / 30)
    for axes, column in zip(coloured, ("significant group", "cluster", "stream"), strict=True):
        draw_categories(axes, x, y, stars[column], beside=True)
        axes.set(yscale="log", ylabel="Reachability")
    for offset, name in enumerate(("Lz", "Jr", "Jz")):
        each = stars[name].groupby(np.arange(len(stars)) // SEGMENT)
        ratio = each.transform("std") / each.transform("median").abs()
        style: dict[str, Any] = {"s": 4, "lw": 0, "vmin": 0, "vmax": 1, "rasterized": True}
        points = spread.scatter(x, y * 30.0**-offset, c=ratio, cmap="cividis", **style)
    spread.set(yscale="log", yticks=[], xlabel="Star, in the order of OPTICS")
    spread.set_ylabel("For Lz (top), Jr and Jz")
    bar = spread.inset_axes((1.02, 0, 0.015, 1))
    figure.colorbar(points, bar, label="Standard deviation / median")
    return figure


def pair_distances(net: Mapping[str, Any]) -> Figure:
    """Figure 61, for the pairs that were kept out of training."""
    figure, (axes,) = panels(1, size=5)
    edges = np.linspace(0, span(net["different"], tail=1)[1], 60).tolist()
    for name, colour, label in (("same", BLUE, "Siblings"), ("different", VERMILION, "Strangers")):
        axes.hist(net[name], edges, histtype="step", color=colour, label=label)
    axes.axvline(net["reach"], color="black", ls=":", label="Probability 0.5")
    axes.set(xlabel="Distance in the Siamese net's embedding", ylabel="Pairs")
    axes.legend()
    return figure


def subgroup_comparison(
    stars: pd.DataFrame, trends: pd.DataFrame, tests: pd.DataFrame, against: str
) -> Figure:
    """Figures 66 to 70. ``stars`` holds both parts, and ``part`` is each one's node."""
    names = list(trends["label"].unique())
    figure, (lindblad, energy, *others) = panels(2 + len(names))
    results = tests.set_index("quantity")
    for (node, part), colour in zip(stars.groupby("part"), (BLUE, VERMILION), strict=False):
        dots: dict[str, Any] = {"color": colour, "ms": 4, "mec": "none", "rasterized": True}
        lindblad.plot(part["Lz"], part["E"] / 1e5, ".", label=f"Node {node}", **dots)
        energy.hist(part["E"] / 1e5, 15, histtype="step", color=colour)
        for axes, name in zip(others, names, strict=True):
            line = trends[(trends["part"] == node) & (trends["label"] == name)]
            axes.plot(part[against], part[name], ".", alpha=0.4, **dots)
            axes.errorbar(line["bin"], line["mean"], line["error"], fmt="o-", color=colour, ms=4)
            axes.set(xlabel=axis_title(against), ylabel=axis_title(name))
    for axes, name in zip([energy, *others], ["E", *names], strict=True):
        if name in results.index:
            used = " (used in clustering)" if results["used_in_clustering"][name] else ""
            note(axes, f"KS p = {results['p_value'][name]:.2g}{used}")
    lindblad.set(xlabel="Lz (kpc km/s)", ylabel="E (10⁵ km²/s²)")
    energy.set(xlabel="E (10⁵ km²/s²)", ylabel="Stars")
    if stars.empty:
        note(lindblad, "No two subgroups to compare")
    else:
        lindblad.legend()
    return figure
