"""A halo sample and its groups: reachability, sky, orbits, abundances and subgroups."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from astropy.coordinates import SkyCoord
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from halotrace.figures.canvas import (
    BLUE,
    GREEN,
    MAX_POINTS,
    ORANGE,
    PURPLE,
    VERMILION,
    axis_title,
    note,
    panels,
    span,
)
from halotrace.labels import describe_label

_STYLES = list(product("o^sD", (BLUE, VERMILION, GREEN, ORANGE, PURPLE, "black")))

SEGMENT = 10

_KINDS = ("significant group", "cluster", "stream")


def draw_categories(
    axes: Axes,
    x: "pd.Series[Any]",
    y: "pd.Series[Any]",
    labels: "pd.Series[Any]",
    *,
    beside: bool = False,
) -> None:
    """The largest structures each get a colour and a marker; ``beside`` adds their legend."""
    if len(x) > MAX_POINTS and not beside:
        known = x.notna() & y.notna()
        axes.hexbin(x[known], y[known], gridsize=70, bins="log", cmap="Greys", lw=0, alpha=0.6)
    else:
        axes.plot(x, y, ".", color="0.75", ms=2.5, mec="none", rasterized=True)
    names = sorted(labels.value_counts().index[: len(_STYLES)])
    for name, (marker, colour) in zip(names, _STYLES, strict=False):
        own = labels == name
        style: dict[str, Any] = {"color": colour, "ms": 2.6, "mec": "none", "rasterized": True}
        axes.plot(x[own], y[own], marker, label=str(name), **style)
    if beside and names:
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        axes.legend(ncols=2, fontsize=7, markerscale=2, columnspacing=0.5, **place)


def reachability_plots(stars: pd.DataFrame) -> Figure:
    """Figures 62 to 65: by significant group, by cluster, by stream and by the actions' spread."""
    stars = stars.sort_values("order").iloc[1:]
    figure = Figure(figsize=(12, 10))
    margins = {"left": 0.07, "right": 0.8, "bottom": 0.05, "top": 0.96, "hspace": 0.08}
    *coloured, spread = figure.subplots(4, sharex=True, gridspec_kw=margins)
    x = stars["order"]
    y = stars["reachability"].clip(lower=stars["reachability"].median() / 30)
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
    stars: pd.DataFrame, trends: pd.DataFrame, tests: pd.DataFrame, against: str | None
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
            axes.set(xlabel=axis_title(str(against)), ylabel=axis_title(name))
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


def halo_planes(stars: pd.DataFrame) -> Figure:
    """The sky, Toomre and Lindblad diagrams, and Lperp, with a row for each kind of structure.

    A table of integrals has only the last two.
    """
    planes = [
        (stars["Lz"], stars["Lperp"], "Lz (kpc km/s)", "Lperp (kpc km/s)"),
        (stars["Lz"], stars["E"] / 1e5, "Lz (kpc km/s)", "E (10⁵ km²/s²)"),
    ]
    has_motions = "Vphi" in stars
    if has_motions:
        sky = SkyCoord(stars["ra"].to_numpy(), stars["dec"].to_numpy(), unit="deg").galactic
        stars = stars.assign(l=sky.l.wrap_at("180d").deg, b=sky.b.deg)
        across = pd.Series(np.hypot(stars["Vr"], stars["Vz"]), stars.index)
        planes = [
            (stars["l"], stars["b"], "l (deg)", "b (deg)"),
            (stars["Vphi"], across, "Vφ (km/s)", "√(VR² + Vz²) (km/s)"),
            *planes,
        ]
    figure = Figure(figsize=(16, 10))
    margins = {"left": 0.05, "right": 0.86, "bottom": 0.06, "top": 0.94}
    grid = figure.subplots(3, len(planes), gridspec_kw={**margins, "wspace": 0.3, "hspace": 0.3})
    for row, kind in zip(grid, _KINDS, strict=True):
        for axes, (x, y, x_title, y_title) in zip(row, planes, strict=True):
            draw_categories(axes, x, y, stars[kind], beside=axes is row[-1])
            axes.set(xlabel=x_title, ylabel=y_title)
            axes.locator_params(axis="x", nbins=5)
        row[0].set_title(f"By {kind}", loc="left")
        row[-2].set(xlim=span(stars["Lz"].to_numpy()), ylim=(0, span(stars["Lperp"].to_numpy())[1]))
        row[-1].set_xlim(span(stars["Lz"].to_numpy()))
        if has_motions:
            row[0].set(xlim=(180, -180), ylim=(-90, 90))
    return figure


def halo_abundances(
    stars: pd.DataFrame, against: str | None, names: Sequence[str], mg_line: Sequence[float]
) -> Figure:
    """Each ratio against the metallicity, by cluster or stream, with the line that parts Mg."""
    figure, every = panels(max(len(names), 1) + 1)
    if against is None:
        note(every[0], "No abundances")
        return figure
    labels = stars["cluster"].fillna(stars["stream"])
    limits = span(stars[against].to_numpy())
    for axes, name in zip(every, names, strict=False):
        draw_categories(axes, stars[against], stars[name], labels)
        axes.set(xlabel=axis_title(against), ylabel=axis_title(name), xlim=limits)
        axes.set_ylim(span(stars[name].to_numpy(), tail=0.3))
        if describe_label(name).element == "Mg":
            axes.plot(limits, np.polyval(mg_line, limits), "k--", lw=1)
    handles, titles = every[0].get_legend_handles_labels()
    if handles:
        every[-1].legend(
            handles, titles, ncols=2, fontsize=7, markerscale=2, frameon=False, loc="center"
        )
    every[-1].set_axis_off()
    return figure
