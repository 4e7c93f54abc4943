"""What CREEK has to beat: OPTICS and HDBSCAN without any net."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import leaves_list
from sklearn.cluster import HDBSCAN

from halotrace.arrays import Floats
from halotrace.creek.hierarchy import Hierarchy
from halotrace.creek.optics import run_optics
from halotrace.creek.sample import CENTRE, Sample, actions, features, standardised


def run_baselines(
    sample: Sample, *, min_samples: int = 7, xi: float = 0.001
) -> Iterator[tuple[str, Hierarchy]]:
    """Each baseline's name and groups. ``features`` are those that the Siamese net is given."""
    chemistry = sample.abundances()
    invariants = sample.tracks.along[:, CENTRE]
    spaces = {
        "abundances": chemistry,
        "actions": np.hstack([actions(invariants), chemistry]),
        "features": features(invariants, chemistry, "creek").astype(float),
    }
    for name, points in spaces.items():
        yield f"optics_{name}", run_optics(standardised(points), min_samples=min_samples, xi=xi)
    yield "hdbscan_features", condensed_tree(standardised(spaces["features"]), min_samples)


def condensed_tree(points: Floats, min_samples: int) -> Hierarchy:
    """HDBSCAN's candidates: all stars, and both sides of each split that leaves two groups."""
    # scikit-learn keeps the whole tree, but under no public name. pyproject.toml therefore sets
    # an upper bound on its version.
    tree = HDBSCAN(min_samples, metric="manhattan", copy=True).fit(points)._single_linkage_tree_
    count = len(points)
    sizes = np.r_[np.ones(count, dtype=int), tree["cluster_size"]]
    starts = np.zeros_like(sizes)
    nodes = [len(sizes) - 1]
    # From the root down, each split shares its parent's stretch of the order between two children.
    for node, (left, right, *_) in reversed(list(enumerate(tree.tolist(), start=count))):
        starts[left] = starts[node]
        starts[right] = starts[node] + sizes[left]
        if min(sizes[left], sizes[right]) >= min_samples:
            nodes += [left, right]
    order = leaves_list(np.array(tree.tolist()))
    spans = np.column_stack([starts, starts + sizes])[nodes]
    return Hierarchy(order, np.full(count, np.nan), spans)
