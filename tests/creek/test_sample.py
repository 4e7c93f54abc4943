import numpy as np
import pandas as pd
import pytest

from halotrace.creek.sample import choose_abundances, hold_out, require_abundances, select_halo
from halotrace.errors import DataError


def test_each_cluster_is_held_out_once():
    whole, *folds = hold_out([*"abcdefg"], 3, seed=0)
    assert (whole, sorted(name for fold in folds for name in fold)) == ([], [*"abcdefg"])


def test_light_gappy_and_constant_abundances_are_not_chosen(rng):
    stars = pd.DataFrame(rng.normal(size=(50, 4)), columns=["AlFe", "MgFe", "CeFe", "FeH"]).assign(
        NiFe=0.0
    )
    stars.loc[:20, "CeFe"] = np.nan
    assert choose_abundances(stars) == ["FeH", "MgFe"]


def test_too_few_clusters_to_hold_any_out_are_refused():
    with pytest.raises(DataError, match="Too few known clusters"):
        hold_out(["a", "b"], 3, seed=0)


@pytest.mark.parametrize(("values", "cause"), [([1, 1], "is constant"), ([np.nan], "is empty")])
def test_an_abundance_that_tells_nothing_is_refused(values, cause):
    with pytest.raises(DataError, match=f"'FeH' {cause}"):
        require_abundances(pd.DataFrame({"FeH": values}), ["FeH"])


def test_the_halo_loses_slow_and_unbound_stars_imprecise_values_and_small_clusters(rng):
    stars = pd.DataFrame(rng.normal(size=(100, 2)), columns=["FeH", "MgFe"])
    stars = stars.assign(source_id=stars.index, flag_orbit=0, v_lsr=300.0, e_FeH=0.1, e_MgFe=0.1)
    stars["cluster"] = pd.Series(["large"] * 20 + ["small"] * 9, range(50, 79))
    stars.loc[0, "v_lsr"] = 100
    stars.loc[1, "flag_orbit"] = 2
    stars.loc[2, "FeH"] = np.nan
    stars.loc[3, "e_FeH"] = 0.5
    stars.loc[4, "e_MgFe"] = 0.5
    halo = select_halo(stars[::-1], min_speed=220)
    assert halo.abundances == ["FeH", "MgFe"]
    assert halo.stars["source_id"].tolist() == list(range(2, 100))
    assert halo.stars["FeH"].isna().tolist() == [True] * 2 + [False] * 96
    assert halo.stars["MgFe"].isna().sum() == 1
    assert halo.stars["cluster"].value_counts().to_dict() == {"large": 20}
