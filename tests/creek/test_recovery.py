import numpy as np

from halotrace.creek.recovery import score_structures
from tests.support.creek import NESTED


def test_the_score_is_the_best_nodes_lesser_share():
    row = score_structures(NESTED, {"a": np.array([0, 6, 7, 8])}).iloc[0]
    assert row[["node", "homogeneity", "completeness", "score"]].tolist() == [1, 0.6, 0.75, 0.6]


def test_a_structure_outside_every_group_scores_nothing():
    row = score_structures(NESTED, {"a": np.array([0, 1])}, first_node=4).iloc[0]
    assert row[["node", "homogeneity", "completeness", "nodes"]].tolist() == [-1, 0, 0, 0]
