from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import HDBSCAN, OPTICS

from halotrace.creek.baselines import condensed_tree
from halotrace.creek.graph import link_stars
from halotrace.creek.groups import separate_groups
from halotrace.creek.hierarchy import Hierarchy
from halotrace.creek.optics import run_optics
from halotrace.creek.recovery import score_structures
from halotrace.creek.sample import choose_abundances, hold_out, rank_elements, require_abundances
from halotrace.creek.streams import label_by_boxes, mg_sequence
from halotrace.creek.subgroups import binned_trends, compare_stars, find_pair
from halotrace.errors import DataError
from halotrace.surveys.members import read_boxes
from tests.support.survey import ROOT

RNG = np.random.default_rng(0)
BLOBS = RNG.normal(size=(900, 5)) + 4 * RNG.normal(size=(12, 5))[RNG.integers(12, size=900)]
# Two dips of four and five stars, which together make a third.
NESTED = Hierarchy(
    np.arange(12),
    np.array([np.inf, 9, 9, 1, 1, 1, 8, 1, 1, 1, 1, 9]),
    np.array([[2, 6], [6, 11], [2, 11], [0, 12]]),
)


@pytest.mark.parametrize("points", [BLOBS, BLOBS.round(0)], ids=["distinct", "with ties"])
@pytest.mark.filterwarnings("ignore:divide by zero")
def test_optics_is_scikit_learns(points):
    ours = run_optics(points, min_samples=7, xi=0.001)
    theirs = OPTICS(min_samples=7, xi=0.001, metric="manhattan").fit(points)
    assert ours.order.tolist() == theirs.ordering_.tolist()
    assert ours.reachability.tolist() == theirs.reachability_[theirs.ordering_].tolist()
    assert np.subtract(ours.nodes, [0, 1]).tolist() == theirs.cluster_hierarchy_.tolist()


def test_the_condensed_tree_holds_hdbscans_clusters():
    labels = HDBSCAN(7, metric="manhattan", copy=True).fit_predict(BLOBS)
    members = {str(label): np.flatnonzero(labels == label) for label in set(labels) - {-1}}
    assert score_structures(condensed_tree(BLOBS, 7), members)["score"].tolist() == [1] * len(
        members
    )


def test_the_score_is_the_best_nodes_lesser_share():
    row = score_structures(NESTED, {"a": np.array([0, 6, 7, 8])}).iloc[0]
    assert (row["node"], row["homogeneity"], row["completeness"], row["score"]) == (
        1,
        0.6,
        0.75,
        0.6,
    )


def test_two_deep_dips_are_two_groups_and_two_parts():
    assert sorted(separate_groups(NESTED)) == [0, 1]
    stars = pd.DataFrame({"stream": [None] * 3 + ["GES"] * 6 + [None] * 3})
    assert find_pair(stars, NESTED, None) == (0, 1)


def test_subgroups_differ_where_they_were_made_to():
    first, second = (
        pd.DataFrame(
            RNG.normal(0, 0.1, (200, 5)), columns=["E", "Lz", "FeH", "MgFe", "NiFe"]
        ).assign(part=n)
        for n in range(2)
    )
    second["MgFe"] += 0.1
    tests = compare_stars(first, second, ["FeH"]).set_index("quantity")
    assert tests.index[tests["p_value"] < 1e-4].tolist() == ["MgFe"]
    assert tests.index[tests["used_in_clustering"]].tolist() == ["E", "Lz", "FeH"]
    trends = binned_trends(pd.concat([first, second]), "FeH").query(
        "label == 'MgFe' and stars > 50"
    )
    assert trends["mean"].to_numpy() == pytest.approx(0.1 * trends["part"], abs=0.04)


def test_equation_19_against_every_pair():
    stars = pd.DataFrame({"cluster": RNG.choice([*"abc"], 40), "FeH": RNG.normal(size=40)})
    gaps = {True: [], False: []}
    for one, other in combinations(stars.itertuples(), 2):
        gaps[one.cluster == other.cluster].append(abs(one.FeH - other.FeH))
    assert rank_elements(stars)["p"].item() == pytest.approx(
        np.mean(gaps[True]) / np.mean(gaps[False])
    )


def test_table_5_and_the_mg_line():
    stars = pd.DataFrame(
        {
            "Lz": [0, -1500, -1500, 300, 1200],
            "E": [-1.3e5, -1.2e5, -1.2e5, -2e5, -1.3e5],
            "Lperp": 2000.0,
        }
    ).assign(
        circularity=-0.5,
        zmax=9.0,
        FeH=[-1.2, -1.8, -2.3, -1.8, -1.5],
        MgFe=[0.1, 0.4, 0.3, np.nan, 0.2],
    )
    labels = label_by_boxes(stars, read_boxes(ROOT / "resources/substructure/boxes.csv"))
    assert labels.fillna("").tolist() == ["GES", "Sequoia", "I'itoi", "", "Helmi"]
    assert mg_sequence(stars, [-0.2, 0]).fillna("").tolist() == ["low", "high", "low", "", "low"]


def test_uncapped_links_are_every_pair_above_the_threshold():
    graph = link_stars(BLOBS[:, None], reach=3.0, per_star=None, threshold=0.8)
    distance = np.linalg.norm(BLOBS[:, None] - BLOBS, axis=2)
    expected = np.argwhere(np.triu(1 / (1 + np.exp(distance - 3)) > 0.8, 1))
    assert sorted(graph.ends.T.tolist()) == expected.tolist()


def test_each_cluster_is_held_out_once():
    whole, *folds = hold_out([*"abcdefg"], 3, seed=0)
    assert (whole, sorted(name for fold in folds for name in fold)) == ([], [*"abcdefg"])


def test_light_gappy_and_constant_abundances_are_not_chosen():
    stars = pd.DataFrame(RNG.normal(size=(50, 4)), columns=["AlFe", "MgFe", "CeFe", "FeH"]).assign(
        NiFe=0.0
    )
    stars.loc[:20, "CeFe"] = np.nan
    assert choose_abundances(stars) == ["FeH", "MgFe"]


@pytest.mark.parametrize(
    ("fail", "cause"),
    [
        (lambda: hold_out(["a", "b"], 3, seed=0), "Too few known clusters"),
        (lambda: require_abundances(pd.DataFrame({"FeH": [1, 1]}), ["FeH"]), "'FeH' is constant"),
        (lambda: require_abundances(pd.DataFrame({"FeH": [np.nan]}), ["FeH"]), "'FeH' is empty"),
        (lambda: link_stars(BLOBS[:, None], 1.0, threshold=0.8), "no links"),
        (lambda: link_stars(BLOBS[:, None], 1.0, per_star=None, threshold=0.8), "no links"),
        (
            lambda: link_stars(np.tile(BLOBS, (20, 1))[:, None], 99, per_star=None, threshold=0.8),
            "limit",
        ),
    ],
)
def test_what_cannot_work_says_why(fail, cause):
    with pytest.raises(DataError, match=cause):
        fail()
