"""A halo sample on the sky, in velocity, in energy and in chemistry."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from astropy.coordinates import SkyCoord
from matplotlib.figure import Figure

from halotrace.figures.canvas import axis_title, panels, span
from halotrace.figures.categories import draw_categories
from halotrace.labels import describe_label

_KINDS = ("significant group", "cluster", "stream")


def halo_planes(stars: pd.DataFrame) -> Figure:
    """The sky, Toomre and Lindblad diagrams, with a row for each kind of structure."""
    figure = Figure(figsize=(14, 10))
    margins = {"left": 0.06, "right": 0.84, "bottom": 0.06, "top": 0.94}
    grid = figure.subplots(3, 3, gridspec_kw={**margins, "wspace": 0.25, "hspace": 0.3})
    sky = SkyCoord(stars["ra"].to_numpy(), stars["dec"].to_numpy(), unit="deg").galactic
    stars = stars.assign(l=sky.l.wrap_at("180d").deg, b=sky.b.deg)
    across = pd.Series(np.hypot(stars["Vr"], stars["Vz"]), stars.index)
    for (place, toomre, lindblad), kind in zip(grid, _KINDS, strict=True):
        draw_categories(place, stars["l"], stars["b"], stars[kind])
        draw_categories(toomre, stars["Vphi"], across, stars[kind])
        draw_categories(lindblad, stars["Lz"], stars["E"] / 1e5, stars[kind], beside=True)
        place.set(xlabel="l (deg)", ylabel="b (deg)", xlim=(180, -180), ylim=(-90, 90))
        place.set_title(f"By {kind}", loc="left")
        toomre.set(xlabel="Vφ (km/s)", ylabel="√(VR² + Vz²) (km/s)")
        lindblad.set(xlabel="Lz (kpc km/s)", ylabel="E (10⁵ km²/s²)")
        lindblad.set_xlim(span(stars["Lz"].to_numpy()))
    return figure


def halo_abundances(
    stars: pd.DataFrame, against: str, names: Sequence[str], mg_line: Sequence[float]
) -> Figure:
    """Each ratio against the metallicity, by cluster or stream, with the line that parts Mg."""
    figure, every = panels(max(len(names), 1) + 1)
    labels, limits = stars["cluster"].fillna(stars["stream"]), span(stars[against].to_numpy())
    for axes, name in zip(every, names, strict=False):
        draw_categories(axes, stars[against], stars[name], labels)
        axes.set(xlabel=axis_title(against), ylabel=axis_title(name), xlim=limits)
        axes.set_ylim(span(stars[name].to_numpy(), tail=0.3))
        if describe_label(name).element == "Mg":
            axes.plot(limits, np.polyval(mg_line, limits), "k--", lw=1)
    if (entries := every[0].get_legend_handles_labels())[0]:
        every[-1].legend(*entries, ncols=2, fontsize=7, markerscale=2, frameon=False, loc="center")
    every[-1].set_axis_off()
    return figure
