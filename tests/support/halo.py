"""Halo samples in memory, cut as the workflow cuts them, and CREEK's scores on them."""

from functools import cache

import numpy as np
import pandas as pd
import yaml

from halotrace.mock.halo import Kind, _draw_structure, draw_halo
from halotrace.mock.halo_surveys import mock_apogee
from halotrace.orbits.compute import orbits_of
from halotrace.orbits.galaxy import galaxy_model
from halotrace.random import stream
from halotrace.selection.cut_flow import CutFlow, look_up
from halotrace.selection.ranges import keep_in_ranges
from halotrace.surveys.mapped import read_mapped
from tests.support.survey import ROOT

ABUNDANCES = ["FeH", "MgFe", "SiFe", "AlphaM"]
OWN_HALO = yaml.safe_load((ROOT / "config/examples/own-halo.yaml").read_text())["samples"]["halo"]
PROGENITORS = {
    "cold": Kind(1, (1, 1), 0.05, (5, 5), 0.03, disrupted=True),
    "dwarf": Kind(1, (1, 1), 0.4, (15, 15), 0.22, disrupted=True),
    "massive": Kind(1, (1, 1), 1.0, (30, 30), 0.3, disrupted=True),
}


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
    return _observed(draw_halo(field_stars, seed=seed, structures=structures), seed)


def with_streams(streams, *, seed, field_stars=3600):
    """The smooth mock halo, and debris of each (progenitor, stars) that a cut on speed spares."""
    parts = [draw_halo(field_stars, seed=seed, structures=False)]
    for progenitor, size in streams:
        name = f"{progenitor}_{size}"
        rng = stream(seed, "injected", name)
        debris = _draw_structure(PROGENITORS[progenitor], size, rng)
        while (orbits_of(debris, galaxy())["v_lsr"] > 220).mean() < 0.8:
            debris = _draw_structure(PROGENITORS[progenitor], size, rng)
        debris["FeH"] -= max(debris["FeH"].quantile(0.95) + 1, 0)
        parts.append(debris.assign(kind="stream", structure=name, logg=1.6, Teff=4700.0))
    truth = pd.concat(parts, ignore_index=True)
    return _observed(truth.assign(source_id=truth.index + 1), seed)


def _observed(truth, seed):
    rows = mock_apogee(truth, seed=seed)[: len(truth)]
    names = {theirs: ours for ours, theirs in OWN_HALO["columns"].items()}
    names |= {f"GAIAEDR3_R_{at.upper()}_GEO": f"r_{at}_geo" for at in ("med", "lo", "hi")}
    stars = rows.rename(columns=names | {"GAIAEDR3_SOURCE_ID": "source_id"}).query("FeH < -1")
    stars = stars[[name for name in stars if name in {*names.values(), "source_id"}]]
    known = look_up(stars, truth)
    bound = known["kind"] == "cluster"
    return stars.assign(
        cluster=known["structure"].where(bound), stream=known["structure"].mask(bound)
    )


def thinned(stars, size=20):
    rank = stars.sample(frac=1, random_state=0).groupby("cluster").cumcount()
    return stars[stars["cluster"].isna() | (rank.reindex(stars.index) < size)]


def best_matches(members, labels):
    """Each labelled structure's purity, completeness and F1, at the best of some groups.

    ``members`` holds each group's ids, and ``labels`` is indexed by id.
    """
    rows = {}
    for name, own in labels.dropna().groupby(labels.dropna()):
        scores = [(0.0, 0.0, 0.0)]
        for ids in members:
            shared = np.isin(ids, own.index).sum()
            scores.append(
                (2 * shared / (len(ids) + len(own)), shared / len(ids), shared / len(own))
            )
        rows[name] = (len(own), *max(scores))
    columns = ["stars", "f1", "purity", "completeness"]
    return pd.DataFrame(list(rows.values()), list(rows), columns)


def recovered(found, column):
    """``best_matches`` of the significant groups, for a column of the stars that were searched."""
    return best_matches(found.groups["members"], found.stars.set_index("source_id")[column])
