"""Stars coloured by the structure that they belong to, over the field in grey."""

from itertools import product
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from halotrace.figures.canvas import BLUE, GREEN, MAX_POINTS, ORANGE, PURPLE, VERMILION

_STYLES = list(product("o^sD", (BLUE, VERMILION, GREEN, ORANGE, PURPLE, "black")))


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
