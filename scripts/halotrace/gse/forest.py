"""The Random Forest check of which ratios separate two samples."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from halotrace.gse.ratios import MIN_STARS, ratios_of
from halotrace.gse.samples import comparison_samples, kinematic_samples
from halotrace.parallel import thread_count

MAX_STARS = 3000


def sample_pairs(stars: pd.DataFrame, rng: np.random.Generator) -> dict[str, list[pd.DataFrame]]:
    """The paper's two, whose sides were both chosen on abundances, and one chosen on orbits."""
    samples = comparison_samples(stars)
    return {
        "candidates against halo": [samples["candidates"], samples["halo"]],
        "candidates against thick disc": [samples["candidates"], samples["thick disc"]],
        "box against other stars of the same [Fe/H]": kinematic_samples(stars, rng),
    }


def forest_check(
    contests: Mapping[str, Sequence[pd.DataFrame]], names: Sequence[str], rng: np.random.Generator
) -> pd.DataFrame:
    """For each pair of samples, the out-of-bag area under the ROC curve and each ratio's weight."""
    rows = []
    for contest, pair in contests.items():
        auc = np.nan
        importance = np.full(len(names), np.nan)
        if names and min(map(len, pair)) >= MIN_STARS:
            sides = [side.sample(min(len(side), MAX_STARS), random_state=rng) for side in pair]
            first = np.repeat([True, False], list(map(len, sides)))
            forest = RandomForestClassifier(
                200,
                min_samples_leaf=3,
                oob_score=True,
                n_jobs=thread_count(),
                random_state=rng.integers(2**31),
            ).fit(ratios_of(pd.concat(sides), names).to_numpy(), first)
            auc = roc_auc_score(first, forest.oob_decision_function_[:, 1])
            importance = forest.feature_importances_
        rows += [
            [contest, *map(len, pair), auc, *item] for item in zip(names, importance, strict=True)
        ]
    return pd.DataFrame(
        rows, columns=["contest", "stars", "other_stars", "auc", "ratio", "importance"]
    )
