"""Cuts that keep a range of each of a table's columns."""

from collections.abc import Mapping, Sequence

import pandas as pd

from halotrace.errors import ConfigError, suggest
from halotrace.selection.cut_flow import CutFlow

Ranges = Mapping[str, Sequence[float | None]]


def keep_in_ranges(flow: CutFlow, ranges: Ranges, key: str) -> None:
    """Keep stars strictly inside every range, with one row each: that of the highest ``snr``.

    ``key`` is where the config holds the ranges.
    """
    stars = flow.stars
    for name, limits in ranges.items():
        if name in stars:
            keep_in_range(flow, name, stars[name], limits, key)
        elif any(limit is not None for limit in limits):
            raise ConfigError(f"{key}.{name} cuts on no column. {suggest(name, [*stars.columns])}")
    flow.keep_best_of_each("one row per star", stars.get("snr", pd.Series(0, stars.index)))


def keep_in_range(
    flow: CutFlow, name: str, values: "pd.Series[float]", limits: Sequence[float | None], key: str
) -> None:
    """One column's cuts. A limit of None is no cut."""
    low, high = limits
    if low is not None:
        flow.keep(f"{name} > {low:g}", values > low, f"Loosen {key}.{name}.")
    if high is not None:
        flow.keep(f"{name} < {high:g}", values < high, f"Loosen {key}.{name}.")
