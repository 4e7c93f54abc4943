from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from halotrace.creek.streams import label_by_boxes, label_streams, mg_sequence, rank_elements
from halotrace.surveys.members import read_boxes
from tests.support.survey import ROOT


def test_equation_19_against_every_pair(rng):
    stars = pd.DataFrame({"cluster": rng.choice([*"abc"], 40), "FeH": rng.normal(size=40)})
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


def test_streams_come_from_a_column_or_else_a_list_or_else_the_boxes():
    stars = pd.DataFrame({"source_id": [1, 2, 3], "Lz": [0, 900, 0], "cluster": [None, None, "M2"]})
    members = pd.DataFrame({"source_id": [2, 3], "stream": "listed"})
    boxes = pd.DataFrame({"stream": ["boxed"], "quantity": "Lz", "low": -100.0, "high": 100.0})

    def streams(stars, members, potential="McMillan17"):
        return label_streams(stars, members, boxes, potential).fillna("").tolist()

    assert streams(stars.assign(substructure="own"), members) == ["own", "own", ""]
    assert streams(stars, members) == ["", "listed", ""]
    assert streams(stars, None) == ["boxed", "", ""]
    assert streams(stars, None, "MWPotential2014") == ["", "", ""]
