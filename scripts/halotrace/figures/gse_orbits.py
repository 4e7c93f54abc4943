"""The GSE candidates' orbits (the paper's Figure 10), and the purity and completeness."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from halotrace.figures.canvas import BLUE, VERMILION, panels, span


def orbit_planes(stars: pd.DataFrame, box: Mapping[str, Any]) -> Figure:
    """Figure 10. Training stars are left out."""
    stars = stars[stars["sound_orbit"] & (stars["role"] == "")].assign(E=stars["E"] / 1e5)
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


def purity_and_completeness(purity: pd.DataFrame, completeness: pd.DataFrame) -> Figure:
    """The purity of each selection, and the candidates' completeness, with 95% intervals."""
    figure, (left, right) = panels(2, size=5)
    names = [name.replace(" by", "\nby") for name in purity["selection"]]
    left.plot(names, purity["purity"], "o", color=BLUE)
    left.vlines(np.arange(len(names)), purity["purity_lower"], purity["purity_upper"], color=BLUE)
    left.set(
        ylabel="Share that belongs to GSE, from orbits", ylim=(0, 1), xlim=(-0.5, len(names) - 0.5)
    )
    low, high = completeness["fe_h_low"], completeness["fe_h_high"]
    x = (low.where(np.isfinite(low), high - 0.3) + high.where(np.isfinite(high), low + 0.3)) / 2
    right.plot(x, completeness["completeness"], "o-", color=BLUE, label="GSE stars, from orbits")
    right.vlines(
        x, completeness["completeness_lower"], completeness["completeness_upper"], color=BLUE
    )
    right.plot(
        x, completeness["recall"], "s--", color=VERMILION, label="reference members, out of fold"
    )
    right.set(xlabel="[Fe/H] (dex)", ylabel="Share among the candidates", ylim=(-0.03, 1.2))
    right.legend(frameon=False, loc="upper right")
    return figure
