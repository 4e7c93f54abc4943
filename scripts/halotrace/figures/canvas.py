"""What all figures share: colours, panel grids, axis titles and the mock's mark."""

from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from halotrace.arrays import Floats
from halotrace.labels import describe_label
from halotrace.tables.files import writing
from halotrace.workflow.job import Job

# From Okabe and Ito's palette, which all common kinds of colour vision can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7"
MAX_POINTS = 5000

# Label names come from users, and a dollar sign in one is not mathematics.
matplotlib.rcParams.update({"font.size": 9, "text.parse_math": False})


def panels(count: int, *, columns: int = 4, size: float = 3.0) -> tuple[Figure, list[Axes]]:
    """A figure of ``count`` panels, each about ``size`` inches wide."""
    columns = min(columns, count)
    rows = ceil(count / columns)
    width, height = size * columns + 0.4, 0.85 * size * rows + 0.4
    figure = Figure(figsize=(width, height))
    # Fixed margins, because a layout engine would double the time that drawing takes.
    margins = {"left": 0.8 / width, "right": 1 - 0.2 / width, "bottom": 0.55 / height}
    grid = figure.add_gridspec(
        rows, columns, top=1 - 0.4 / height, wspace=0.34, hspace=0.3, **margins
    )
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def axis_title(name: str, prefix: str = "") -> str:
    """A label's symbol and unit."""
    label = describe_label(name)
    return f"{prefix}{label.symbol} ({label.unit})" if label.unit else prefix + label.symbol


def wavelength_axis(wavelength: Floats) -> tuple[Floats, str]:
    """The values and the title: pixel numbers, if the wavelengths are not known."""
    if np.isfinite(wavelength).all():
        return wavelength, "Vacuum wavelength (Å)"
    return np.arange(len(wavelength), dtype=float), "Pixel"


def span(*samples: Floats, tail: float = 0.1) -> tuple[float, float]:
    """Axis limits that leave out ``tail`` per cent of the values at each end."""
    values = np.concatenate([np.asarray(sample, dtype=float) for sample in samples])
    values = values[np.isfinite(values)]
    low, high = np.percentile(values, [tail, 100 - tail]) if values.size else (0.0, 1.0)
    margin = 0.05 * (high - low) or 0.5
    return low - margin, high + margin


def plot_points(
    axes: Axes, x: Floats, y: Floats, xlim: tuple[float, float], ylim: tuple[float, float]
) -> None:
    """Points for a small sample, and their density (yellow is densest) for a large one."""
    if len(x) <= MAX_POINTS:
        axes.plot(x, y, ".", color=BLUE, ms=2.5, alpha=0.5, mec="none", rasterized=True)
    else:
        counts, *_ = np.histogram2d(x, y, bins=70, range=[xlim, ylim])
        scale = LogNorm(1, max(counts.max(), 2))
        axes.imshow(counts.T, origin="lower", extent=(*xlim, *ylim), aspect="auto", norm=scale)
    axes.set(xlim=xlim, ylim=ylim)


def note(axes: Axes, text: str, *, right: bool = False) -> None:
    """Text in a top corner of a panel."""
    box = {"facecolor": "white", "alpha": 0.75, "edgecolor": "none", "pad": 1}
    x, align = (0.97, "right") if right else (0.03, "left")
    axes.text(x, 0.97, text, transform=axes.transAxes, ha=align, va="top", size=8, bbox=box)


def save_figures(figures: Mapping[str, Figure], job: Job) -> None:
    """Write each figure to the job's output of the same name, and as a PDF beside that."""
    for name, figure in figures.items():
        # matplotlib writes the ticks of a log axis as mathematics, which is turned off.
        for axis in figure.findobj(Axis):
            if axis.get_scale() == "log" and axis.get_ticklocs().size:
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter(LogFormatter(minor_thresholds=(1, 0.4)))
        if job.provenance["mock"]:
            top = 1 - 0.08 / figure.get_figheight()
            style: dict[str, Any] = {"ha": "center", "va": "top", "weight": "bold"}
            figure.text(0.5, top, "MOCK DATA", color=VERMILION, **style)
        with writing(job.output[name]) as scratch:
            figure.savefig(scratch, dpi=110, pil_kwargs={"compress_level": 4})
        with writing(Path(job.output[name]).with_suffix(".pdf")) as scratch:
            figure.savefig(scratch, dpi=150, metadata={"CreationDate": None})
