"""From the fitted classifier and mixture to every star's probabilities, and their scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.gse.candidates import Judge, gse_share, highest, published_count
from halotrace.gse.features import design_matrix
from halotrace.gse.probabilities import correct_to_share, membership_probabilities
from halotrace.gse.purity import Mixture
from halotrace.gse.scores import both_threshold_tables, separation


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

    judge = Judge(stars, mixture, seed)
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
