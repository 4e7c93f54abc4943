"""The recipes with a Siamese net, a graph autoencoder and OPTICS."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

from halotrace.creek import find_groups
from halotrace.creek.nets import run_once
from halotrace.creek.recovery import score_structures
from halotrace.creek.sample import CENTRE, orbit_shape
from halotrace.creek.tracing import along_distance
from halotrace.orbits.frames import SKY, to_galactocentric, to_sky
from tests.support.halo import ABUNDANCES, galaxy, mock_stars, real_stars, recovered, thinned
from tests.support.nets import by_method, held_out_scores, sample_of
from tests.support.survey import ROOT

QUICK = {"siamese": {"steps": 60}, "autoencoder": {"epochs": 30}}


@pytest.fixture(scope="module")
def small():
    return sample_of(mock_stars(1000, seed=3), 220)


@pytest.mark.acceptance
def test_real_clusters_are_recovered_when_held_out(real_data):
    table = by_method(held_out_scores(sample_of(real_stars(real_data)), 5))
    assert table["structures"]["nets"] == 15
    assert table["recovered_50"]["nets"] >= 14
    assert table["mean_score"].idxmax() == "nets"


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
    first = run_once(small, unseen, **QUICK)
    again = run_once(replace(small, stars=unlabelled), **QUICK)
    assert first.reachability.tolist() == again.reachability.tolist()
    assert first.order.tolist() != run_once(small, unseen, seed=1, **QUICK).order.tolist()


@pytest.mark.parametrize("extension", [{"attention": True}, {"clustering_loss": 0.3}])
def test_each_extension_changes_the_result_and_still_finds_clusters(small, extension):
    plain, extended = (
        held_out_scores(
            small, 1, 0, autoencoder={"epochs": 50, **options}, siamese={"steps": 100}
        ).query("method == 'nets'")["score"]
        for options in ({}, extension)
    )
    assert extended.tolist() != plain.tolist()
    assert extended.mean() > 0.7 * plain.mean()


def test_the_published_recipe_finds_clusters_that_it_has_seen(real_data):
    published = yaml.safe_load((ROOT / "config/as-published.yaml").read_text())["creek"]
    published["autoencoder"]["epochs"] = 30
    published["siamese"]["steps"] = 300
    stars = thinned(real_stars(real_data), 40)
    found = find_groups(stars, ABUNDANCES, **published | {"optics": {}})
    members = found.stars.groupby("cluster").indices
    assert (score_structures(found.hierarchy, members)["score"] >= 0.5).sum() >= 6
    assert (recovered(found, "cluster")["f1"] >= 0.5).sum() >= 6
