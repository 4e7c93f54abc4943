"""Cuts that keep a range of each of a table's columns."""

from collections.abc import Mapping, Sequence

import pandas as pd

from halotrace.selection.cut_flow import CutFlow


def select_in_ranges(
    stars: pd.DataFrame, ranges: Mapping[str, Sequence[float | None]], *, sample: str
) -> CutFlow:
    """Stars strictly inside every range, with one row each: that of the highest ``snr``."""
    flow = CutFlow(stars, sample=sample, start="rows with an id")
    for name, (low, high) in ranges.items():
        remedy = f"Loosen samples.{sample}.cuts.{name}."
        if low is not None:
            flow.keep(f"{name} > {low:g}", stars[name] > low, remedy)
        if high is not None:
            flow.keep(f"{name} < {high:g}", stars[name] < high, remedy)
    flow.keep_best_of_each("one row per star", stars.get("snr", pd.Series(0, stars.index)))
    return flow
