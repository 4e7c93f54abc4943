"""CREEK's entry gives a table as pandas hands it over the answer of a clean one."""

import numpy as np
import pandas as pd

from halotrace.creek import find_groups
from tests.support.files import random_stars


def test_a_repeated_index_repeated_stars_and_sentinels_change_no_group():
    rng = np.random.default_rng(0)
    stars = random_stars(rng, 150).assign(distance=rng.uniform(1, 4, 150))
    stars["FeH"] = rng.normal(-1.5, 0.3, 150)
    pieces = [stars[:80], stars[60:].reset_index(drop=True)]
    joined = pd.concat(pieces).fillna(-9999).convert_dtypes()
    clean, messy = (find_groups(table, ["FeH"], null_catalogues=2) for table in (stars, joined))
    pd.testing.assert_frame_equal(
        messy.stars.reset_index(drop=True), clean.stars.reset_index(drop=True)
    )
    pd.testing.assert_frame_equal(messy.groups, clean.groups)
