"""Halo samples in memory, cut as the workflow cuts them, and CREEK's scores on them."""

from functools import cache

import pandas as pd
import yaml

from halotrace.creek.baselines import run_baselines
from halotrace.creek.pipeline import prepare_sample, run_once
from halotrace.creek.recovery import score_methods, summarise
from halotrace.creek.sample import hold_out
from halotrace.mock.halo import draw_halo
from halotrace.mock.halo_surveys import mock_apogee
from halotrace.orbits.galaxy import galaxy_model
from halotrace.selection.cut_flow import CutFlow, look_up
from halotrace.selection.halo import without_small
from halotrace.selection.ranges import keep_in_ranges
from halotrace.surveys.mapped import read_mapped
from tests.support.survey import ROOT

ABUNDANCES = ["FeH", "MgFe", "SiFe", "AlphaM"]
OWN_HALO = yaml.safe_load((ROOT / "config/examples/own-halo.yaml").read_text())["samples"]["halo"]


@cache
def galaxy():
    return galaxy_model("McMillan17", gyr=0)


def real_stars(real_data, **cuts):
    mapping = {key: OWN_HALO[key] for key in ("id", "columns", "text_columns")}
    flow = CutFlow(read_mapped(real_data / "apogee-halo/stars.csv", **mapping), sample="", start="")
    keep_in_ranges(flow, OWN_HALO["cuts"] | cuts, "cuts")
    return flow.stars.assign(stream=None)


def mock_stars(field_stars=3600, *, seed, structures=True):
    """The mock's APOGEE rows below [Fe/H] = -1, with their true cluster or stream."""
    truth = draw_halo(field_stars, seed=seed, structures=structures)
    rows = mock_apogee(truth, seed=seed)[: len(truth)]
    names = {theirs: ours for ours, theirs in OWN_HALO["columns"].items()}
    names |= {f"GAIAEDR3_R_{at.upper()}_GEO": f"r_{at}_geo" for at in ("med", "lo", "hi")}
    stars = rows.rename(columns=names | {"GAIAEDR3_SOURCE_ID": "source_id"}).query("FeH < -1")
    known = look_up(stars, truth)
    bound = known["kind"] == "cluster"
    return stars.assign(
        cluster=known["structure"].where(bound), stream=known["structure"].mask(bound)
    )


def sample_of(stars, min_speed=None):
    """The sample as the workflow prepares it. Streams of under ten stars are not scored."""
    sample = prepare_sample(stars, ABUNDANCES, galaxy(), min_speed=min_speed)
    sample.stars["stream"] = without_small(sample.stars["stream"], 10)
    return sample


def thinned(stars, size=20):
    rank = stars.sample(frac=1, random_state=0).groupby("cluster").cumcount()
    return stars[stars["cluster"].isna() | (rank.reindex(stars.index) < size)]


def held_out_scores(sample, seeds, folds=3, **options):
    """Each structure's score for each seed. With no folds, the streams' scores only."""
    runs = [
        [
            (run_once(sample, unseen, seed=seed, **options)[1], unseen)
            for unseen in hold_out(list(sample.members()), folds, seed=seed)
        ]
        for seed in range(seeds)
    ]
    scores = score_methods(sample.stars, "creek", runs, run_baselines(sample), trained=True)
    return scores[scores["held_out"]]


def by_method(scores) -> pd.DataFrame:
    table = summarise(scores).set_index("method")
    print(table.to_string())
    return table
