"""CREEK through the workflow."""

import numpy as np
import pandas as pd
import pytest

from halotrace.creek import find_groups
from halotrace.selection.halo import named_by_list
from halotrace.surveys.members import read_clusters
from halotrace.tables.parquet import read_metadata
from tests.support.halo import ABUNDANCES
from tests.support.workflow import own_halo

SMALL = {"creek": {"seeds": 2, "folds": 0, "null_catalogues": 9}, "orbits": {"shards": 1}}


def recovered_by_significant_groups(run):
    stars = run.table("creek/halo/stars")
    shared = pd.crosstab(stars["group"][stars["significant"]], stars["cluster"])
    homogeneity = shared.div(stars["group"].value_counts()[shared.index], axis=0)
    return ((homogeneity >= 0.5) & (shared / stars["cluster"].value_counts() >= 0.5)).any().sum()


@pytest.mark.parametrize("size", [SMALL, pytest.param({"seed": 0}, marks=pytest.mark.acceptance)])
def test_the_real_halo(real_data, tmp_path, size):
    run = own_halo(tmp_path, real_data / "apogee-halo/stars.csv", size)
    run.snakemake("results/creek/halo/groups.parquet", "results/creek/halo/recovery.parquet")
    print(run.table("creek/halo/recovery_summary"), recovered_by_significant_groups(run))
    assert recovered_by_significant_groups(run) >= 10
    groups, recovery = run.table("creek/halo/groups"), run.table("creek/halo/recovery")
    assert groups["stability"][groups["significant"]].median() > 0.8
    assert groups["p_value"].is_monotonic_increasing
    assert groups["members"].map(len).equals(groups["stars"])
    assert not recovery.duplicated(["method", "held_out", "cluster"]).any()
    assert (recovery.query("method == 'creek'")["score"] >= 0.5).mean() >= 14 / 15
    assert run.table("creek/halo/elements")["label"][:2].tolist() in (["FeH", "MH"], ["MH", "FeH"])
    assert read_metadata(tmp_path / "results/creek/halo/groups.parquet")["mock"] is False


def test_the_mock_halo_is_cut_and_labelled_as_its_truth_says(small_run):
    truth = small_run.table("mock/halo/truth").set_index("source_id")
    stars = small_run.table("creek/apogee/stars").join(truth["structure"], on="source_id")
    named = stars["cluster"].fillna(stars["stream"]).dropna()
    assert len(named) > 100 and named.equals(stars["structure"][named.index])
    assert stars["v_lsr"].min() > 220 and stars["FeH"].max() < -1 and stars["source_id"].is_unique
    eso = small_run.table("samples/gaia_eso").set_index("source_id")
    for name in ("MgFe", "CrFe"):
        assert abs((eso[name] - truth[name]).mean()) < 0.02


def test_a_net_trained_on_one_sample_links_another(small_run, tmp_path):
    run = small_run.copy_to(tmp_path)
    creek = {"samples": ["gaia_eso"], "train_on": {"gaia_eso": "apogee"}}
    run.snakemake("results/creek/gaia_eso/recovery.parquet", creek=creek)
    recovery = run.table("creek/gaia_eso/recovery")
    assert recovery["held_out"].all()
    assert recovery.groupby("method")["score"].mean().idxmax() == "creek"


def test_the_api_finds_the_workflows_groups(small_run):
    stars = small_run.table("samples/apogee")
    members = read_clusters(small_run.folder / "results/mock/halo/clusters.zip", min_membership=0.5)
    stars["cluster"] = named_by_list(stars, members, "cluster")
    shuffled = stars.sample(frac=1, random_state=0)
    found = find_groups(shuffled, ABUNDANCES, min_speed=220, null_catalogues=3)
    expected = small_run.table("creek/apogee/stars")
    for column in ("source_id", "group"):
        np.testing.assert_array_equal(found.stars[column], expected[column])
    p_values = small_run.table("creek/apogee/groups")["p_value"]
    np.testing.assert_allclose(found.groups["p_value"], p_values)
