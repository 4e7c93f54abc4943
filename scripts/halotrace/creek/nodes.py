"""The features that the autoencoder is given."""

from collections.abc import Sequence

import numpy as np

from halotrace.arrays import Floats
from halotrace.creek.links import Graph
from halotrace.creek.sample import Sample, standardised


def node_features(sample: Sample, graph: Graph, embedded: Sequence[str], recipe: str) -> Floats:
    """As published, the abundances. By default each star's place in the Siamese net's embedding,
    and those abundances that the net has not ``embedded``."""
    if recipe == "published":
        return standardised(sample.abundances())
    places = graph.places - graph.places.mean(axis=0)
    others = sample.abundances([name for name in sample.names if name not in embedded])
    return np.hstack([places / places.std(), standardised(others)])
