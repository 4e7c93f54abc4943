"""Membership probabilities from the coefficients."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from halotrace.arrays import Floats
from halotrace.parallel import blocks

MAX_DRAWS = 500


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
