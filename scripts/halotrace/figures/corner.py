"""Corner plots. All panels share one axes, which draws seven times as fast as a grid of them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from halotrace.arrays import Floats
from halotrace.figures.canvas import span

_FILL = 0.94


class Corner:
    """A panel for each pair of columns of ``tables``, and one for each column on the diagonal."""

    def __init__(self, tables: Sequence[pd.DataFrame], titles: Mapping[str, str]) -> None:
        self.names = list(titles)
        self.limits = {n: span(*(table[n].to_numpy() for table in tables), tail=1) for n in titles}
        count = len(self.names)
        side = max(6.0, 1.15 * count + 1.3)
        self.figure = Figure(figsize=(side, side))
        self.axes: Axes = self.figure.add_axes(
            (0.95 / side, 0.9 / side, 1 - 1.1 / side, 1 - 1.3 / side)
        )
        self.axes.set(xlim=(0, count), ylim=(0, count))
        self.axes.spines[:].set_visible(False)
        for row in range(count):
            for column in range(row + 1):
                corner = (column, count - 1 - row)
                self.axes.add_patch(
                    Rectangle(corner, _FILL, _FILL, fill=False, linewidth=0.6, clip_on=False)
                )
        columns = {index: self.origin(index, 0)[0] for index in range(count)}
        rows = {index: self.origin(0, index)[1] for index in range(1, count)}
        self._label(self.axes.xaxis, titles, columns, tick_rotation=90)
        self._label(self.axes.yaxis, titles, rows, tick_rotation=0)

    def pairs(self) -> list[tuple[int, int]]:
        """Column and row of each panel below the diagonal."""
        return [(column, row) for row in range(len(self.names)) for column in range(row)]

    def origin(self, column: int, row: int) -> tuple[float, float]:
        """The lower left corner of a panel."""
        return float(column), float(len(self.names) - 1 - row)

    def within(self, index: int, values: Floats) -> Floats:
        """Where values of a column fall within a panel; NaN beyond its edges."""
        low, high = self.limits[self.names[index]]
        share = (np.asarray(values, dtype=float) - low) / (high - low)
        return np.where((share >= 0) & (share <= 1), share * _FILL, np.nan)

    def scatter(self, table: pd.DataFrame, colour: str, label: str) -> None:
        place = [
            self.within(index, table[name].to_numpy()) for index, name in enumerate(self.names)
        ]
        points = [np.array([place[c], place[r]]).T + self.origin(c, r) for c, r in self.pairs()]
        x, y = np.concatenate([np.empty((0, 2)), *points]).T
        self.axes.plot(
            x, y, ".", color=colour, ms=2.5, mec="none", alpha=0.6, label=label, rasterized=True
        )

    def histogram2d(self, table: pd.DataFrame, column: int, row: int) -> None:
        names = [self.names[column], self.names[row]]
        counts, *_ = np.histogram2d(
            table[names[0]], table[names[1]], 24, [self.limits[n] for n in names]
        )
        x, y = self.origin(column, row)
        self.axes.imshow(
            counts.T, "Blues", origin="lower", extent=(x, x + _FILL, y, y + _FILL), aspect="auto"
        )

    def curve(self, index: int, values: Floats, heights: Floats, colour: str) -> None:
        """On the diagonal, with heights from 0 to 1."""
        x, y = self.origin(index, index)
        self.axes.plot(
            x + self.within(index, values), y + 0.85 * heights, color=colour, linewidth=1
        )

    def note(self, column: int, row: int, text: str) -> None:
        x, y = self.origin(column, row)
        self.axes.text(x + 0.03, y + _FILL - 0.03, text, size=7, va="top")

    def _label(
        self, axis: Axis, titles: Mapping[str, str], starts: Mapping[int, float], tick_rotation: int
    ) -> None:
        """``starts`` is where each panel begins on the axis. Minor ticks carry the titles."""
        places: list[float] = []
        texts: list[str] = []
        for index, start in starts.items():
            low, high = self.limits[self.names[index]]
            ticks = [tick for tick in MaxNLocator(4).tick_values(low, high) if low < tick < high]
            places += list(start + self.within(index, np.array(ticks)))
            # Adding zero turns a negative zero into a plain one.
            texts += [f"{tick + 0:.3g}" for tick in np.round(ticks, 9)]
        axis.set_ticks(places, texts, size=7, rotation=tick_rotation)
        middles = [start + _FILL / 2 for start in starts.values()]
        names = [titles[self.names[index]] for index in starts]
        axis.remove_overlapping_locs = False
        axis.set_ticks(middles, names, minor=True, rotation=90 - tick_rotation, va="center")
        axis.set_tick_params(which="minor", length=0, pad=38)
