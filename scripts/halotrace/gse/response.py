"""GSE's offsets when the abundances are our own, and their response to the truth is uncertain."""

import numpy as np
import pandas as pd

from halotrace.cannon import CalibratedModel, compare_populations
from halotrace.gse.membership import Membership
from halotrace.random import stream

MEMBER_LISTS = 10
MAX_STARS = 5000
"""Of GSE, and of the other stars. With more, the response is all of the uncertainty."""
OFFSETS = ["offset", "offset_lower", "offset_upper"]


def with_response(
    chemistry: pd.DataFrame,
    membership: Membership,
    model: CalibratedModel,
    labels: pd.DataFrame,
    *,
    seed: int,
) -> pd.DataFrame:
    """``Chemistry.summary`` with the offsets of ``compare_populations`` in place of the model's.

    ``labels`` has the Cannon's row for each star of ``membership``. To compare the candidates
    would measure their selection. Lists of members that are drawn from the posterior have no such
    bias, so several are compared, and the scatter between them is added to the interval.
    """
    rng = stream(seed, "gse_response")
    fe_h = labels[chemistry["label"].iloc[0]]
    comparisons = []
    for is_member in membership.drawn[:MEMBER_LISTS]:
        # Stars that are more metal-rich than GSE would get no weight, and only take up room.
        others = ~is_member & (fe_h < fe_h[is_member].quantile(0.99) + 0.1)
        first, second = (
            labels[side].sample(min(side.sum(), MAX_STARS), random_state=rng)
            for side in (is_member, others)
        )
        comparisons.append(compare_populations(model, first, second))
    by_label = pd.concat(comparisons).groupby("label")
    mean = by_label.mean()
    between = 2 * by_label["offset"].std()
    offsets = pd.DataFrame(
        {
            "offset": mean["offset"],
            "offset_lower": mean["offset"] - np.hypot(mean["offset"] - mean["lower"], between),
            "offset_upper": mean["offset"] + np.hypot(mean["upper"] - mean["offset"], between),
        }
    )
    return chemistry.drop(columns=OFFSETS).join(offsets[by_label["measured"].all()], on="label")
