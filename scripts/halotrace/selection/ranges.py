"""Cuts that keep a range of each of a table's columns."""

from collections.abc import Mapping, Sequence

import pandas as pd

from halotrace.errors import ConfigError, suggest
from halotrace.selection.cut_flow import CutFlow


def keep_in_ranges(flow: CutFlow, ranges: Mapping[str, Sequence[float | None]], key: str) -> None:
    """Keep stars strictly inside every range, with one row each: that of the highest ``snr``.

    ``key`` is where the config holds the ranges.
    """
    stars = flow.stars
    for name, (low, high) in ranges.items():
        if name not in stars and (low, high) != (None, None):
            raise ConfigError(f"{key}.{name} cuts on no column. {suggest(name, [*stars.columns])}")
        if low is not None:
            flow.keep(f"{name} > {low:g}", stars[name] > low, f"Loosen {key}.{name}.")
        if high is not None:
            flow.keep(f"{name} < {high:g}", stars[name] < high, f"Loosen {key}.{name}.")
    flow.keep_best_of_each("one row per star", stars.get("snr", pd.Series(0, stars.index)))
