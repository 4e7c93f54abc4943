import numpy as np
import pytest

from halotrace.creek.graph import link_stars
from halotrace.errors import DataError
from tests.support.creek import BLOBS


def test_uncapped_links_are_every_pair_above_the_threshold():
    graph = link_stars(BLOBS[:, None], reach=3.0, per_star=None, threshold=0.8)
    distance = np.linalg.norm(BLOBS[:, None] - BLOBS, axis=2)
    expected = np.argwhere(np.triu(1 / (1 + np.exp(distance - 3)) > 0.8, 1))
    assert sorted(graph.ends.T.tolist()) == expected.tolist()


@pytest.mark.parametrize("per_star", [15, None])
def test_a_graph_without_links_is_refused(per_star):
    with pytest.raises(DataError, match="no links"):
        link_stars(BLOBS[:, None], 1.0, per_star=per_star, threshold=0.8)


def test_a_graph_too_large_for_memory_is_refused():
    with pytest.raises(DataError, match="limit"):
        link_stars(np.tile(BLOBS, (20, 1))[:, None], 99, per_star=None, threshold=0.8)
