import numpy as np
import pytest
from sklearn.cluster import OPTICS

from halotrace.creek.optics import run_optics
from tests.support.creek import BLOBS


@pytest.mark.parametrize("points", [BLOBS, BLOBS.round(0)], ids=["distinct", "with ties"])
@pytest.mark.filterwarnings("ignore:divide by zero")
def test_optics_is_scikit_learns(points):
    ours = run_optics(points, min_samples=7, xi=0.001)
    theirs = OPTICS(min_samples=7, xi=0.001, metric="manhattan").fit(points)
    assert ours.order.tolist() == theirs.ordering_.tolist()
    assert ours.reachability.tolist() == theirs.reachability_[theirs.ordering_].tolist()
    assert np.subtract(ours.nodes, [0, 1]).tolist() == theirs.cluster_hierarchy_.tolist()
