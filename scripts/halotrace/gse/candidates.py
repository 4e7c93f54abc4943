"""The candidates, and their purity and completeness beside those of other selections."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Bools
from halotrace.gse.membership import Membership
from halotrace.gse.scores import TABLE_8, Classifier, estimated_true, separation

FE_H_EDGES = (-np.inf, -1.8, -1.5, -1.2, -0.9, -0.5, np.inf)
PURITY = ["purity", "purity_lower", "purity_upper"]


@dataclass(frozen=True)
class Classification:
    """``thresholds`` is the paper's Table 8, and ``purity`` has a row for each selection."""

    stars: pd.DataFrame
    thresholds: pd.DataFrame
    purity: pd.DataFrame
    completeness: pd.DataFrame


def classify(
    stars: pd.DataFrame,
    membership: Membership,
    classifier: Classifier | None,
    *,
    probability: str,
    threshold: float,
) -> Classification:
    """Choose the candidates among ``stars``, which have the population model's probabilities.

    With ``probability`` set to ``published``, those of the paper's ``classifier`` take the place
    of ``Prob_GSE``. Otherwise they stand beside it, if there is a classifier.
    """
    stars = stars.assign(Prob_GSE_logistic=np.nan)
    if classifier:
        logistic = classifier.probabilities(stars)
        stars["Prob_GSE_logistic"] = logistic["Prob_GSE"]
    if classifier and probability == "published":
        stars[logistic.columns] = logistic
        candidates = (stars["Prob_GSE"] > threshold).to_numpy()
        top = highest(classifier.logits(stars), _published_count(stars, candidates))
        # The classifier was told its training stars' orbits, so those cannot check it.
        checkable = stars["sound_orbit"] & (stars["role"] == "")
    else:
        candidates = (stars["Prob_GSE"] > threshold).to_numpy()
        top = highest(stars["Prob_GSE"], membership.count(candidates)[0])
        checkable = stars["sound_orbit"]
    stars = stars.assign(
        candidate=candidates,
        top_candidate=top,
        checkable=checkable,
        dynamical=top & checkable & stars["in_box"],
    )
    return Classification(
        stars,
        _table_8(stars, membership, classifier),
        _compare_selections(stars, membership, classifier, threshold),
        _completeness_by_fe_h(stars, membership),
    )


def highest(scores: "pd.Series[float]", count: float) -> Bools:
    """The ``count`` stars with the highest scores."""
    return (scores.rank(ascending=False, method="first") <= count).to_numpy()


def _published_count(stars: pd.DataFrame, candidates: Bools) -> float:
    """The paper's number of top candidates: all of them times the training stars' precision."""
    roles = stars["role"][candidates]
    precision = (roles[roles != ""] == "member").mean()
    return float(estimated_true(np.array(candidates.sum()), np.array(precision)))


def _table_8(
    stars: pd.DataFrame, membership: Membership, classifier: Classifier | None
) -> pd.DataFrame:
    if classifier is None:
        return pd.DataFrame(columns=[*TABLE_8, "out_of_fold", *PURITY], dtype=float)
    logistic = stars["Prob_GSE_logistic"].to_numpy()
    table = classifier.threshold_tables(logistic)
    return table.join(pd.DataFrame([membership.purity(logistic > at) for at in table["threshold"]]))


def _compare_selections(
    stars: pd.DataFrame, membership: Membership, classifier: Classifier | None, threshold: float
) -> pd.DataFrame:
    metal_poor = highest(-stars["Fe"], stars["candidate"].sum())
    rows: dict[str, dict[str, Any]] = {
        "candidates": membership.judge(stars["candidate"].to_numpy()),
        "top candidates": membership.judge(stars["top_candidate"].to_numpy()),
        "as many by [Fe/H] alone": membership.judge(metal_poor),
    }
    if classifier:
        training = classifier.training
        is_member = classifier.is_member()
        rows["as many by [Fe/H] alone"] |= separation(training["fe_h_only"].to_numpy(), is_member)
        rows["the paper's classifier"] = {
            **membership.judge(stars["Prob_GSE_logistic"].to_numpy() > threshold),
            **separation(training["out_of_fold"].to_numpy(), is_member),
        }
    return pd.DataFrame([{"selection": name, **scores} for name, scores in rows.items()])


def _completeness_by_fe_h(stars: pd.DataFrame, membership: Membership) -> pd.DataFrame:
    """The share of GSE's stars, and of the reference members (``recall``), that are candidates."""
    candidates = stars["candidate"]
    rows = []
    for low, high in pairwise(FE_H_EDGES):
        inside = stars["Fe"].between(low, high, inclusive="right")
        recovered = candidates[inside & (stars["role"] == "member")]
        rows.append(
            {
                "fe_h_low": low,
                "fe_h_high": high,
                **membership.completeness(candidates.to_numpy(), inside.to_numpy()),
                "members": len(recovered),
                "recall": recovered.mean(),
            }
        )
    return pd.DataFrame(rows)
