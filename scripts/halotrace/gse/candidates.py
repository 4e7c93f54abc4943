"""The candidates, and what their orbits say of them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from halotrace.arrays import Bools
from halotrace.gse.purity import Mixture, dynamical_sample, estimate_purity
from halotrace.gse.scores import estimated_true
from halotrace.random import stream

FE_H_EDGES = (-np.inf, -1.8, -1.5, -1.2, -0.9, -0.5, np.inf)


def gse_share(stars: pd.DataFrame, mixture: Mixture | None) -> float:
    """GSE's share of all stars or, without a mixture, the reference members', a lower limit."""
    if mixture is None:
        return float((stars["role"] == "member").mean())
    return float(np.median(mixture.overall_share(stars["Fe"].to_numpy())))


def highest(scores: "pd.Series[float]", count: float) -> Bools:
    """The ``count`` stars with the highest scores."""
    return (scores.rank(ascending=False, method="first") <= count).to_numpy()


def published_count(stars: pd.DataFrame, candidates: Bools) -> float:
    """The paper's number of top candidates: all of them times the training stars' precision."""
    roles = stars["role"][candidates]
    precision = (roles[roles != ""] == "member").mean()
    return float(estimated_true(np.array(candidates.sum()), np.array(precision)))


@dataclass(frozen=True)
class Judge:
    """Estimates for any selection from ``stars``, made on its stars outside the training set."""

    stars: pd.DataFrame
    mixture: Mixture | None
    seed: int

    def purity(self, selected: Bools) -> dict[str, float]:
        rng = stream(self.seed, "gse_purity")
        return {
            "stars": int(selected.sum()),
            **estimate_purity(self.mixture, self._judged(selected), rng),
        }

    def completeness(self, selected: Bools, recovered: Bools) -> pd.DataFrame:
        """By bin of [Fe/H]: the share of GSE's stars that are selected, according to their orbits,
        and the share of reference members that are ``recovered``."""
        rng, rows = stream(self.seed, "gse_completeness"), []
        members = (self.stars["role"] == "member").to_numpy()
        for low, high in pairwise(FE_H_EDGES):
            inside = self.stars["Fe"].between(low, high, inclusive="right").to_numpy()
            bounds = np.full(3, np.nan)
            if self.mixture:
                found, lost = (
                    self.mixture.count_members(self._judged(inside & part), rng)
                    for part in (selected, ~selected)
                )
                if np.median(found + lost) >= 5:
                    bounds[:] = np.percentile(found / np.maximum(found + lost, 1), [50, 2.5, 97.5])
            recall = pd.Series(recovered[inside & members], dtype=float)
            rows.append([low, high, *bounds, len(recall), recall.mean()])
        names = ["completeness", "completeness_lower", "completeness_upper", "members", "recall"]
        return pd.DataFrame(rows, columns=["fe_h_low", "fe_h_high", *names])

    def _judged(self, selected: Bools) -> pd.DataFrame:
        if self.mixture is None:
            return self.stars[:0]
        return self._sample[selected[self.stars.index.get_indexer(self._sample.index)]]

    @cached_property
    def _sample(self) -> pd.DataFrame:
        return dynamical_sample(self.stars)
