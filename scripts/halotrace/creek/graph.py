"""The graph: links between stars that the Siamese net takes for siblings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csr_array, triu
from scipy.special import logit

from halotrace.arrays import Floats, Ints
from halotrace.creek.neighbours import NeighbourIndex, TrackPoints, thin_tracks
from halotrace.creek.sample import Sample, standardised
from halotrace.errors import DataError
from halotrace.parallel import blocks, map_threads

MAX_LINKS = 20_000_000
"""About 4 GB, once the autoencoder holds them."""
ONE_SIDED_WEIGHT = 0.1
_POINTS_PER_QUERY = 20_000


@dataclass(frozen=True)
class Graph:
    """``ends`` is (2, links), with each link once. ``places`` is each star's in the embedding."""

    ends: Ints
    weight: Floats
    places: Floats


def link_stars(
    embedded: Floats, reach: float, *, per_star: int | None = 15, threshold: float | None = None
) -> Graph:
    """Link each star to its ``per_star`` likeliest siblings, or else to all that it can have.

    A link needs a probability above ``threshold``, if there is one.
    """
    radius = np.inf if threshold is None else max(reach - float(logit(threshold)), 0)
    tracks = thin_tracks(embedded)
    graph = _link_all(tracks, radius) if per_star is None else _link_best(tracks, radius, per_star)
    if not graph.weight.size:
        raise DataError("The graph has no links. Lower creek.links.threshold, or unset it.")
    return graph


def _link_best(tracks: TrackPoints, radius: float, per_star: int) -> Graph:
    """Two stars' affinity is the net's odds, averaged over the distances of both.

    The same sum says where on its track a star meets others, which is its place.
    """
    count = tracks.star[-1] + 1
    index = NeighbourIndex(tracks.points)
    searched = min(3 * per_star, len(tracks.star))
    # A star that meets no other is left at the mean of its track.
    support = 1e-250 * tracks.weight

    def search(block: slice) -> coo_array:
        rows = index.order[block]
        distance, found = index.nearest(tracks.points[rows], searched)
        own, other = np.broadcast_arrays(tracks.star[rows, None], tracks.star[found])
        both_there = tracks.weight[rows, None] * tracks.weight[found]
        odds = both_there * np.exp(-np.minimum(distance, 500))
        odds *= own != other
        linked = (odds > 0) & (distance < radius)
        pairs = coo_array((odds[linked], (own[linked], other[linked])), shape=(count, count))
        support[rows] += odds.sum(axis=1)
        # The conversion sums the entries of each pair of stars.
        return pairs.tocsr().tocoo()

    parts = map_threads(search, blocks(len(tracks.star), _POINTS_PER_QUERY))
    ends = np.hstack([part.coords for part in parts])
    affinity = csr_array((np.hstack([part.data for part in parts]), ends), shape=(count, count))
    chosen = _strongest(affinity.maximum(affinity.T).tocoo(), per_star)
    # A field star chooses a nearby cluster's members, but they do not choose it back.
    links = triu(chosen + chosen.T, format="coo")
    weight = np.where(links.data == 2, 1, ONE_SIDED_WEIGHT)
    return Graph(np.array(links.coords, dtype=np.int64), weight, tracks.mean(support))


def _strongest(affinity: coo_array, count: int) -> csr_array:
    """Ones at the ``count`` largest entries of each row."""
    order = np.lexsort((-affinity.data, affinity.row))
    row, column = affinity.row[order], affinity.col[order]
    kept = np.arange(len(row)) - np.searchsorted(row, row) < count
    return csr_array((np.ones(kept.sum()), (row[kept], column[kept])), shape=affinity.shape)


def _link_all(tracks: TrackPoints, radius: float) -> Graph:
    places = tracks.mean(tracks.weight)
    index = NeighbourIndex(places)
    # Count the links of 200 stars first, since all of them may not fit in memory.
    probes = index.tree.data[:: max(len(places) // 200, 1)]
    per_star = index.tree.query_ball_point(probes, radius, return_length=True).mean()
    expected = per_star * len(places) / 2
    if expected > MAX_LINKS:
        raise DataError(
            f"The graph would have about {expected:.2g} links, and the limit is {MAX_LINKS:,}. "
            "Set creek.links.per_star, or raise creek.links.threshold."
        )
    ends = np.empty((2, 0), dtype=int)
    if radius:
        ends = index.tree.query_pairs(radius, output_type="ndarray").T
    return Graph(np.sort(index.order[ends], axis=0), np.ones(ends.shape[1]), places)


def node_features(sample: Sample, graph: Graph, embedded: Sequence[str], recipe: str) -> Floats:
    """What the autoencoder is given of each star.

    As published, that is its abundances. By default it is its place in the Siamese net's
    embedding, and those abundances that the net has not ``embedded``.
    """
    if recipe == "published":
        return standardised(sample.abundances())
    places = graph.places - graph.places.mean(axis=0)
    others = sample.abundances([name for name in sample.names if name not in embedded])
    return np.hstack([places / places.std(), standardised(others)])
