"""A sample that remembers how many stars each cut took from it."""

from typing import Any

import numpy as np
import pandas as pd

from halotrace.errors import DataError


class CutFlow:
    """Applies cuts in turn to ``stars``. A comparison with a missing value fails its cut."""

    def __init__(
        self, stars: pd.DataFrame, *, sample: str, start: str, may_empty: bool = False
    ) -> None:
        self.stars = stars
        self.sample = sample
        self._may_empty = may_empty
        self._rows = [(sample, start, 0, len(stars))]

    def keep(self, cut: str, passes: "pd.Series[Any]", remedy: str) -> None:
        """Keep the stars that pass. ``remedy`` says what to do if none does."""
        before = len(self.stars)
        self.stars = self.stars[passes.loc[self.stars.index].to_numpy(dtype=np.bool_)]
        self._rows.append((self.sample, cut, before - len(self.stars), len(self.stars)))
        if self.stars.empty and not self._may_empty:
            raise DataError(
                f"The {self.sample} selection is empty: none of {before} stars passes "
                f"'{cut}'. {remedy}"
            )

    def keep_best_of_each(self, cut: str, merit: "pd.Series[Any]") -> None:
        """Keep one row per ``source_id``: the first of those with the highest merit."""
        ranked = merit.loc[self.stars.index].sort_values(ascending=False, kind="stable")
        self.keep(cut, ~self.stars["source_id"].loc[ranked.index].duplicated(), "")

    def table(self) -> pd.DataFrame:
        """One row per cut: ``sample``, ``cut``, ``removed`` and ``remaining``."""
        return pd.DataFrame(self._rows, columns=["sample", "cut", "removed", "remaining"])


def look_up(stars: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The row of ``table``, whose ids are distinct, for each star; empty where it has none."""
    return table.set_index("source_id").reindex(stars["source_id"]).set_axis(stars.index)
