"""Pairs of stars and cross-correlation functions: the paper's Figures 4 and 5."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from halotrace.arrays import Floats
from halotrace.figures.canvas import BLUE, ORANGE, VERMILION, note, panels
from halotrace.labels import describe_label
from halotrace.spectra.collection import Spectra

MAX_ZOOMS = 6
ZOOM_A = 2.5


def ccf_panels(ccfs: pd.DataFrame, significance: pd.DataFrame) -> Figure:
    """Figure 5, with each species' significance against the null."""
    figure, grid = panels(len(significance), columns=2, size=4.6)
    for axes, row in zip(grid, significance.to_dict("records"), strict=True):
        velocity, ccf, error = (
            ccfs[ccfs["species"] == row["species"]][["velocity", "ccf", "e_ccf"]].to_numpy().T
        )
        axes.fill_between(velocity, ccf - error, ccf + error, color="0.7", linewidth=0)
        axes.plot(velocity, ccf, color="k", linewidth=0.8)
        axes.axvline(0, color="0.5", linestyle=":", linewidth=0.8)
        axes.set(xlabel="Velocity (km/s)", ylabel="Normalised CCF")
        axes.margins(y=0.14)
        axes.ticklabel_format(useOffset=False)
        found = "detected" if row["detected"] else "not detected"
        note(axes, f"{row['species']}: {found}, {row['significance']:.1f} sigma against the null")
    return figure


def pair_of_stars(
    stars: pd.DataFrame, spectra: Spectra, lines: pd.DataFrame, names: Sequence[str]
) -> Figure:
    """Figure 4: both spectra and their difference, whole and then around the strongest lines."""
    centres = np.sort(lines.nlargest(MAX_ZOOMS, "strength")["wavelength"].to_numpy())
    figure = Figure(figsize=(13, 8))
    grid = figure.add_gridspec(
        5,
        len(centres),
        height_ratios=[3, 1.3, 0.3, 2, 1.3],
        left=0.06,
        right=0.98,
        top=0.94,
        bottom=0.07,
        wspace=0.4,
        hspace=0.25,
    )
    titles = [
        f"{star['source_id']}: "
        + ", ".join(f"{describe_label(n).symbol} {star[n]:.4g}" for n in names)
        + f", S/N {star['snr']:.0f}"
        for star in stars.round(2).to_dict("records")
    ]
    x = spectra.wavelength
    flux = spectra.flux
    error = spectra.flux_error
    views: list[tuple[int, int | slice, Floats]] = [
        (0, slice(None), lines["wavelength"].to_numpy())
    ]
    views += [(3, column, centres[[column]]) for column in range(len(centres))]
    for row, column, marked in views:
        near = np.abs(x - marked[0]) < (ZOOM_A if row else np.inf)
        top = figure.add_subplot(grid[row, column])
        bottom = figure.add_subplot(grid[row + 1, column], sharex=top)
        for values, spread, colour, title in zip(
            flux[:, near], error[:, near], (BLUE, VERMILION), titles, strict=True
        ):
            top.fill_between(
                x[near], values - spread, values + spread, color=colour, alpha=0.25, linewidth=0
            )
            top.plot(x[near], values, color=colour, linewidth=0.7, label=title)
        both = np.hypot(*error[:, near])
        bottom.fill_between(x[near], -both, both, color="0.8", linewidth=0)
        bottom.plot(x[near], flux[0, near] - flux[1, near], color="k", linewidth=0.7)
        for axes in (top, bottom):
            axes.vlines(
                marked,
                0,
                1,
                transform=axes.get_xaxis_transform(),
                color=ORANGE,
                linestyles="--",
                linewidth=0.8,
            )
        top.tick_params(labelbottom=False)
        if row:
            bottom.set_xticks(marked, [f"{marked[0]:.2f} Å"])
        else:
            top.legend(loc="lower left", fontsize=8)
            bottom.set_xlabel("Vacuum wavelength (Å)")
        if not row or not column:
            top.set_ylabel("Flux")
            bottom.set_ylabel("Difference")
    return figure
