"""What the paper's logistic classifier says of each star, and how well it separates its own."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from halotrace.arrays import Bools, Floats, Ints
from halotrace.gse.features import design_matrix
from halotrace.parallel import blocks

MAX_DRAWS = 500
THRESHOLDS = np.arange(50, 100, 5) / 100
TABLE_8 = ["threshold", "TP", "FP", "FN", "precision", "recall", "predicted", "estimated_true"]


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

    def logits(self, stars: pd.DataFrame) -> "pd.Series[float]":
        """The log odds at the mean coefficients; NaN for a star that lacks a feature."""
        return pd.Series(design_matrix(stars[self.elements]) @ self.mean, stars.index)

    def probabilities(self, stars: pd.DataFrame) -> pd.DataFrame:
        """Equation 12 at the mean coefficients, and its 16th and 84th percentiles."""
        design = design_matrix(stars[self.elements])
        bounds = np.full((len(design), 2), np.nan)
        if len(self.draws):
            thinned = self.draws[:: int(np.ceil(len(self.draws) / MAX_DRAWS))]
            ranks = [round(share * (len(thinned) - 1)) for share in (0.16, 0.84)]
            for rows in blocks(len(design), 4096):
                bounds[rows] = np.sort(design[rows] @ thinned.T, axis=1)[:, ranks]
        values = expit(np.column_stack([design @ self.mean, bounds]))
        return pd.DataFrame(values, stars.index, ["Prob_GSE", "Prob_GSE_lower", "Prob_GSE_upper"])

    def is_member(self) -> Bools:
        """Whether each training star is a reference member."""
        return (self.training["role"] == "member").to_numpy()

    def threshold_tables(self, everyone: Floats) -> pd.DataFrame:
        """Table 8 as published (``out_of_fold`` false), and with out-of-fold probabilities."""
        tables = []
        for column in ("logit", "out_of_fold"):
            training = expit(self.training[column].to_numpy())
            table = threshold_table(training, self.is_member(), everyone)
            tables.append(table.assign(out_of_fold=column == "out_of_fold"))
        return pd.concat(tables, ignore_index=True)


def threshold_table(training: Floats, is_member: Bools, everyone: Floats) -> pd.DataFrame:
    """Table 8, from the probabilities of the training stars and of all stars."""
    above = training > THRESHOLDS[:, None]
    true = above[:, is_member].sum(axis=1)
    false = above[:, ~is_member].sum(axis=1)
    missed = is_member.sum() - true
    predicted = np.sum(everyone > THRESHOLDS[:, None], axis=1)
    with np.errstate(invalid="ignore"):
        precision = true / (true + false)
    recall = true / is_member.sum()
    estimate = estimated_true(predicted, precision)
    columns = [THRESHOLDS, true, false, missed, precision, recall, predicted, estimate]
    return pd.DataFrame(dict(zip(TABLE_8, columns, strict=True)))


def estimated_true(predicted: Ints, precision: Floats) -> Floats:
    """Table 8's last column: the count times the precision as printed, rounded up."""
    return np.asarray(np.ceil(predicted * np.round(precision * 10_000) / 10_000))


def separation(logits: Floats, is_member: Bools) -> dict[str, float]:
    """The area under the ROC curve, and the log loss in nats per star."""
    return {"auc": roc_auc_score(is_member, logits), "log_loss": log_loss(is_member, expit(logits))}
