"""What all figures share: colours, panel grids, axis titles and the mock's mark."""

from math import ceil

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from halotrace.arrays import Floats
from halotrace.labels import describe_label
from halotrace.tables.files import PathLike, writing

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


def span(*samples: Floats, tail: float = 0.1) -> tuple[float, float]:
    """Axis limits that leave out ``tail`` per cent of the values at each end."""
    values = np.concatenate([np.asarray(sample, dtype=float) for sample in samples])
    values = values[np.isfinite(values)]
    low, high = np.percentile(values, [tail, 100 - tail]) if values.size else (0.0, 1.0)
    margin = 0.05 * (high - low) or 0.5
    return low - margin, high + margin


def draw_stars(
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


def save_figure(figure: Figure, path: PathLike, *, mock: bool) -> None:
    if mock:
        top = 1 - 0.08 / figure.get_figheight()
        figure.text(0.5, top, "MOCK DATA", ha="center", va="top", color=VERMILION, weight="bold")
    with writing(path) as scratch:
        figure.savefig(scratch, dpi=130, pil_kwargs={"compress_level": 3})
