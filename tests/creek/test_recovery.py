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
from halotrace.orbits.frames import SKY, to_galactocentric, to_sky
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
from tests.support.survey import DEFAULTS, ROOT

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
    assert thin or table["recovered_50"]["creek"] >= 14
    assert_creek_wins(table)


@acceptance
def test_real_clusters_outside_the_cuts_are_recovered_too(real_data):
    others = real_stars(real_data, FeH=[None, None])
    scores = held_out_scores(sample_of(others), 3)
    assert_creek_wins(by_method(scores[~scores["name"].isin(real_stars(real_data)["cluster"])]))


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
    (along,) = draw_null(stars, stars[["FeH"]].to_numpy(), galaxy(), count=1, min_speed=220)
    energy, lz = along[:, CENTRE, :2].T
    trends = [np.corrcoef(stars["FeH"], values)[0, 1] for values in (stars["Lz"], lz)]
    assert trends[0] > 0.6
    assert trends[1] == pytest.approx(trends[0], abs=0.1)
    assert np.median(energy) == pytest.approx(stars["E"].median(), rel=0.03)
    assert np.median(np.abs(lz - stars["Lz"])) > 100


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


def test_the_apis_defaults_are_the_configs(small):
    settings = {
        key: DEFAULTS["creek"][key] for key in ("recipe", "siamese", "links", "autoencoder")
    }
    optics = {key: DEFAULTS["creek"]["optics"][key] for key in ("min_samples", "xi")}
    configured = run_once(small, optics=optics, **settings)[1]
    assert configured.nodes.tolist() == run_once(small)[1].nodes.tolist()


def test_the_published_recipe_finds_clusters_that_it_has_seen(real_data):
    published = yaml.safe_load((ROOT / "config/as-published.yaml").read_text())["creek"]
    del published["seeds"]
    published["autoencoder"]["epochs"], published["siamese"]["steps"] = 30, 300
    sample = sample_of(thinned(real_stars(real_data), 40))
    _, hierarchy = run_once(sample, **published | {"optics": {}})
    assert (score_structures(hierarchy, sample.members())["score"] >= 0.5).sum() >= 6
