import numpy as np
from sklearn.cluster import HDBSCAN

from halotrace.creek.baselines import condensed_tree
from halotrace.creek.recovery import score_structures
from tests.support.creek import BLOBS


def test_the_condensed_tree_holds_hdbscans_clusters():
    labels = HDBSCAN(7, metric="manhattan", copy=True).fit_predict(BLOBS)
    members = {str(label): np.flatnonzero(labels == label) for label in set(labels) - {-1}}
    assert score_structures(condensed_tree(BLOBS, 7), members)["score"].tolist() == [1] * len(
        members
    )
