"""The purity and the completeness of any selection of stars, with their intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Floats

PROBABILITIES = ("Prob_GSE", "Prob_GSE_chemodynamic")
PROBABILITY_COLUMNS = [name + end for name in PROBABILITIES for end in ("", "_lower", "_upper")]
THRESHOLDS = np.arange(5, 100, 5) / 100
WIDENING = 1.2
"""Laplace's Gaussian is a little too narrow, and the model's form is never exact."""


def interval(
    name: str, values: Floats, low: float = -np.inf, high: float = np.inf
) -> dict[str, Any]:
    """A quantity and its 95% interval, from its value at the peak and then at each draw.

    The interval is centred on the peak, and reaches ``WIDENING`` times as far as 95% of the draws.
    """
    strays = np.abs(values[1:] - values[0])
    reach = WIDENING * np.quantile(strays, 0.95, axis=0, method="weibull")
    return {
        name: values[0],
        f"{name}_lower": np.maximum(values[0] - reach, low),
        f"{name}_upper": np.minimum(values[0] + reach, high),
    }


@dataclass(frozen=True)
class Membership:
    """Who belongs to GSE, judged by chemistry and motion together.

    ``probability`` is each star's at the posterior's peak. ``drawn`` is (draws, stars): a list of
    members for each draw from the posterior.
    """

    probability: Floats
    drawn: Bools

    def count(self, selected: Bools) -> Floats:
        """The number of members among the ``selected`` stars, as ``interval`` takes it."""
        drawn = np.count_nonzero(self.drawn[:, selected], axis=1)
        return np.append(self.probability[selected].sum(), drawn)

    def purity(self, selected: Bools) -> dict[str, Any]:
        """The share of the ``selected`` stars that belong to GSE, with its 95% interval."""
        with np.errstate(invalid="ignore"):
            return interval("purity", self.count(selected) / selected.sum(), 0, 1)

    def completeness(self, selected: Bools, among: Bools | None = None) -> dict[str, Any]:
        """The share of GSE's stars, or of those ``among`` some, that are ``selected``."""
        among = np.ones_like(selected) if among is None else among
        members = self.count(among)
        shares = self.count(selected & among) / np.maximum(members, 1)
        return interval("completeness", shares if members[0] >= 5 else shares * np.nan, 0, 1)

    def judge(self, selected: Bools) -> dict[str, Any]:
        """The size, the purity and the completeness of a selection."""
        selected = np.asarray(selected, dtype=bool)
        return {
            "stars": int(selected.sum()),
            **self.purity(selected),
            **self.completeness(selected),
        }

    def by_threshold(self, stars: pd.DataFrame) -> pd.DataFrame:
        """``judge`` for the stars above each threshold in each of the two probabilities."""
        rows = [
            {"probability": name, "threshold": at, **self.judge(stars[name].to_numpy() > at)}
            for name in PROBABILITIES
            for at in THRESHOLDS
        ]
        return pd.DataFrame(rows)
