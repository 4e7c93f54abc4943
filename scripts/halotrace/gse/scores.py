"""How well the classifier separates its training stars: the paper's Table 8, and more."""

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit
from scipy.stats import mannwhitneyu

from halotrace.arrays import Bools, Floats, Ints

THRESHOLDS = np.arange(50, 100, 5) / 100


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
