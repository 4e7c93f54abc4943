"""Each star's probabilities, the candidates, and how well they were chosen."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, log_expit
from scipy.stats import mannwhitneyu

from halotrace.arrays import Bools, Floats, Ints
from halotrace.gse.features import design_matrix
from halotrace.gse.purity import Mixture, dynamical_sample, estimate_purity
from halotrace.parallel import blocks
from halotrace.random import stream

MAX_DRAWS = 500

THRESHOLDS = np.arange(50, 100, 5) / 100

FE_H_EDGES = (-np.inf, -1.8, -1.5, -1.2, -0.9, -0.5, np.inf)


def membership_probabilities(design: Floats, mean: Floats, draws: Floats) -> pd.DataFrame:
    """Equation 12 at the mean coefficients, and its 16th and 84th percentiles over the draws."""
    bounds = np.full((len(design), 2), np.nan)
    if len(draws):
        thinned = draws[:: -(-len(draws) // MAX_DRAWS)]
        ranks = [round(share * (len(thinned) - 1)) for share in (0.16, 0.84)]
        for rows in blocks(len(design), 4096):
            bounds[rows] = np.sort(design[rows] @ thinned.T, axis=1)[:, ranks]
    values = expit(np.column_stack([design @ mean, bounds]))
    return pd.DataFrame(values, columns=["Prob_GSE", "Prob_GSE_lower", "Prob_GSE_upper"])


def correct_to_share(logits: Floats, share: float) -> Floats:
    """Probabilities whose mean is GSE's ``share`` of the stars, whatever the comparison's size.

    The ratio of members to comparison stars sets only the constant term, so that is refitted.
    """
    reach = np.abs(logits).max() + 50
    shift = brentq(lambda shift: expit(logits + shift).mean() - share, -reach, reach)
    return np.asarray(expit(logits + shift))


def threshold_table(training: Floats, is_member: Bools, everyone: Floats) -> pd.DataFrame:
    """Table 8, from the probabilities of the training stars and of all stars."""
    above = training > THRESHOLDS[:, None]
    true, false = above[:, is_member].sum(axis=1), above[:, ~is_member].sum(axis=1)
    predicted = np.sum(everyone > THRESHOLDS[:, None], axis=1)
    with np.errstate(invalid="ignore"):
        precision = true / (true + false)
    return pd.DataFrame(
        {
            **{"threshold": THRESHOLDS, "TP": true, "FP": false, "FN": is_member.sum() - true},
            **{"precision": precision, "recall": true / is_member.sum(), "predicted": predicted},
            "estimated_true": estimated_true(predicted, precision),
        }
    )


def estimated_true(predicted: Ints, precision: Floats) -> Floats:
    """Table 8's last column: the count times the precision as printed, rounded up."""
    return np.asarray(np.ceil(predicted * np.round(precision * 10_000) / 10_000))


def separation(logits: Floats, is_member: Bools) -> dict[str, float]:
    """The area under the ROC curve, and the log loss in nats per star."""
    members, others = is_member.sum(), (~is_member).sum()
    wins = mannwhitneyu(logits[is_member], logits[~is_member]).statistic
    loss = -log_expit(np.where(is_member, logits, -logits)).mean()
    return {"auc": float(wins / members / others), "log_loss": float(loss)}


def both_threshold_tables(training: pd.DataFrame, stars: pd.DataFrame) -> pd.DataFrame:
    """Table 8 as published (``out_of_fold`` false), and with out-of-fold probabilities."""
    is_member = (training["role"] == "member").to_numpy()
    everyone = stars["Prob_GSE"].to_numpy()
    tables = (
        threshold_table(expit(training[column].to_numpy()), is_member, everyone).assign(
            out_of_fold=held
        )
        for column, held in (("logit", False), ("out_of_fold", True))
    )
    return pd.concat(tables, ignore_index=True)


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
class PurityEstimator:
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


@dataclass(frozen=True)
class Classifier:
    """``draws`` is (draws, terms), and empty for the paper's coefficients.

    ``training`` has the training stars' ``role``, and their log odds as ``logit``, as
    ``out_of_fold``, and out of fold from [Fe/H] alone as ``fe_h_only``.
    """

    elements: list[str]
    mean: Floats
    draws: Floats
    training: pd.DataFrame


@dataclass(frozen=True)
class Classification:
    stars: pd.DataFrame
    thresholds: pd.DataFrame
    purity: pd.DataFrame
    completeness: pd.DataFrame


def classify(
    stars: pd.DataFrame,
    classifier: Classifier,
    mixture: Mixture | None,
    *,
    probability: str,
    threshold: float,
    seed: int,
) -> Classification:
    """Candidates exceed ``threshold`` in the ``corrected`` or the ``published`` probability."""
    design = design_matrix(stars[classifier.elements])
    logits = pd.Series(design @ classifier.mean)
    stars = stars.join(membership_probabilities(design, classifier.mean, classifier.draws))
    stars["Prob_GSE_corrected"] = correct_to_share(logits.to_numpy(), gse_share(stars, mixture))
    column = "Prob_GSE" if probability == "published" else "Prob_GSE_corrected"
    candidates = (stars[column] > threshold).to_numpy()

    judge = PurityEstimator(stars, mixture, seed)
    purity = judge.purity(candidates)
    count = purity["purity"] * candidates.sum()
    if probability == "published" or np.isnan(count):
        count = published_count(stars, candidates)
    top = highest(logits, count)
    checkable = stars["sound_orbit"] & (stars["role"] == "")
    stars = stars.assign(
        candidate=candidates, top_candidate=top, dynamical=top & checkable & stars["in_box"]
    )

    training = classifier.training
    is_member = (training["role"] == "member").to_numpy()
    metal_poor = highest(-stars["Fe"], candidates.sum())
    selections = {
        "candidates": purity | separation(training["out_of_fold"].to_numpy(), is_member),
        "top candidates": judge.purity(top),
        "as many by [Fe/H] alone": judge.purity(metal_poor)
        | separation(training["fe_h_only"].to_numpy(), is_member),
    }
    thresholds = both_threshold_tables(training, stars)
    by_orbits = {
        at: judge.purity((stars["Prob_GSE"] > at).to_numpy()) for at in set(thresholds["threshold"])
    }
    held_out = stars["source_id"].map(training.set_index("source_id")["out_of_fold"])
    return Classification(
        stars,
        thresholds.join(pd.DataFrame(by_orbits).T.filter(like="purity"), on="threshold"),
        pd.DataFrame([{"selection": name, **scores} for name, scores in selections.items()]),
        judge.completeness(candidates, (held_out >= logits[candidates].min()).to_numpy()),
    )
