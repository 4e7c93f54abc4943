from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

from halotrace.creek import find_groups
from halotrace.creek.pipeline import run_once
from halotrace.creek.recovery import score_structures
from halotrace.creek.sample import CENTRE, orbit_shape
from halotrace.creek.smooth_halo import draw_null
from halotrace.creek.tracing import along_distance
from halotrace.errors import ConfigError
from halotrace.orbits import compute_orbits
from halotrace.orbits.frames import SKY, to_galactocentric, to_sky
from tests.support.creek import NESTED
from tests.support.halo import (
    ABUNDANCES,
    by_method,
    galaxy,
    held_out_scores,
    mock_stars,
    real_stars,
    sample_of,
    thinned,
)
from tests.support.survey import ROOT

acceptance = pytest.mark.acceptance
QUICK = {"siamese": {"steps": 60}, "autoencoder": {"epochs": 30}}


@pytest.fixture(scope="module")
def small():
    return sample_of(mock_stars(1000, seed=3), 220)


def assert_creek_wins(table):
    assert table["mean_score"]["creek"] > table["mean_score"].drop("creek").max()


@pytest.mark.parametrize(
    ("seeds", "thin"),
    [(1, True), pytest.param(5, False, marks=acceptance), pytest.param(5, True, marks=acceptance)],
)
def test_real_clusters_are_recovered_when_held_out(real_data, seeds, thin):
    stars = real_stars(real_data)
    table = by_method(held_out_scores(sample_of(thinned(stars) if thin else stars), seeds))
    assert table["structures"]["creek"] == 15
    assert table["recovered_50"]["creek"] >= (13 if thin else 14)
    assert_creek_wins(table)


@acceptance
def test_real_clusters_outside_the_cuts_are_recovered_too(real_data):
    others = real_stars(real_data, FeH=[None, None])
    inside = sample_of(real_stars(real_data)).members()
    scores = held_out_scores(sample_of(others), 3)
    assert_creek_wins(by_method(scores[~scores["name"].isin(list(inside))]))


@pytest.mark.parametrize(
    ("seed", "stars"), [(1, 1800), *(pytest.param(n, 3600, marks=acceptance) for n in (1, 2, 3))]
)
def test_mock_debris_is_recovered_better_than_by_any_baseline(seed, stars):
    scores = held_out_scores(sample_of(mock_stars(stars, seed=seed), 220), 1, folds=0)
    for kind in ("disrupted", "stream"):
        assert_creek_wins(by_method(scores[scores["name"].str.startswith(kind)]))


@pytest.mark.parametrize(("runs", "stars"), [(1, 1200), pytest.param(10, 3600, marks=acceptance)])
def test_a_smooth_halo_has_no_significant_group(runs, stars):
    least = []
    for seed in range(runs):
        smooth = mock_stars(stars, seed=20 + seed, structures=False).drop(columns="cluster")
        least.append(
            find_groups(smooth, ABUNDANCES, min_speed=220, seed=seed).groups["p_value"].min()
        )
    print(least)
    assert np.mean(np.array(least) >= 0.01) >= 0.9


def test_the_null_keeps_the_cut_and_the_trend_of_orbit_with_chemistry(small):
    stars = small.stars.assign(FeH=small.stars["FeH"] + small.stars["Lz"] / 2000)
    (smooth,) = draw_null(stars, stars[["FeH"]].to_numpy(), galaxy(), count=1, min_speed=220)
    drawn = compute_orbits(smooth, gyr=0)
    assert drawn["v_lsr"].min() > 220
    assert stars["FeH"].corr(stars["Lz"]) > 0.6
    assert stars["FeH"].corr(drawn["Lz"]) == pytest.approx(stars["FeH"].corr(stars["Lz"]), abs=0.1)
    assert drawn["E"].median() == pytest.approx(stars["E"].median(), rel=0.03)
    assert (drawn["Lz"] - stars["Lz"]).abs().median() > 100


def test_turning_each_star_about_the_axis_changes_no_feature(small):
    states = to_galactocentric(small.stars[SKY].to_numpy(dtype=float), galaxy().frame)
    turn = np.exp(1j * np.random.default_rng(0).uniform(0, 2 * np.pi, len(states)))
    for x in (0, 3):
        turned = (states[:, x] + 1j * states[:, x + 1]) * turn
        states[:, x], states[:, x + 1] = turned.real, turned.imag
    moved = pd.DataFrame(to_sky(states, galaxy().frame), columns=SKY)
    before, after = (
        orbit_shape(a[:, CENTRE]) for a in (small.tracks.along, along_distance(moved, galaxy()))
    )
    np.testing.assert_allclose(after, before, rtol=1e-4, atol=1e-4)


def test_a_seed_repeats_and_held_out_labels_reach_no_training(small):
    unseen = list(small.members())[:1]
    unlabelled = small.stars.assign(cluster=small.stars["cluster"].replace(unseen[0], None))
    first = run_once(small, unseen, **QUICK)[1]
    again = run_once(replace(small, stars=unlabelled), **QUICK)[1]
    assert first.reachability.tolist() == again.reachability.tolist()
    assert first.order.tolist() != run_once(small, unseen, seed=1, **QUICK)[1].order.tolist()


@pytest.mark.parametrize("extension", [{"attention": True}, {"clustering_loss": 0.3}])
def test_each_extension_changes_the_result_and_still_finds_clusters(small, extension):
    plain, extended = (
        held_out_scores(
            small, 1, 0, autoencoder={"epochs": 50, **options}, siamese={"steps": 100}
        ).query("method == 'creek'")["score"]
        for options in ({}, extension)
    )
    assert extended.tolist() != plain.tolist()
    assert extended.mean() > 0.7 * plain.mean()


def test_a_star_without_the_first_abundance_is_left_out_and_given_none():
    stars = mock_stars(1000, seed=3)
    stars.loc[stars.index[::10], "FeH"] = np.nan
    sample = sample_of(stars, 220)
    assert sample.stars["FeH"].notna().all()
    np.testing.assert_array_equal(sample.abundances(["FeH"])[:, 0], sample.stars["FeH"])


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"recipe": "Published"}, "Did you mean 'published'"),
        ({"potential": "mcmillan"}, "Did you mean 'McMillan17'"),
        ({"siamese": {"step": 9}}, "Did you mean 'steps'"),
        ({"seeds": 0}, "at least 1"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(options, remedy):
    with pytest.raises(ConfigError, match=remedy):
        find_groups(pd.DataFrame(), **options)


def test_the_published_recipe_finds_clusters_that_it_has_seen(real_data):
    published = yaml.safe_load((ROOT / "config/as-published.yaml").read_text())["creek"]
    del published["seeds"]
    published["autoencoder"]["epochs"], published["siamese"]["steps"] = 30, 300
    sample = sample_of(thinned(real_stars(real_data), 40))
    _, hierarchy = run_once(sample, **published | {"optics": {}})
    assert (score_structures(hierarchy, sample.members())["score"] >= 0.5).sum() >= 6


def test_the_score_is_the_best_nodes_lesser_share():
    row = score_structures(NESTED, {"a": np.array([0, 6, 7, 8])}).iloc[0]
    assert row[["node", "homogeneity", "completeness", "score"]].tolist() == [1, 0.6, 0.75, 0.6]
