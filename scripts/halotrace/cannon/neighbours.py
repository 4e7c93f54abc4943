"""Distances to the nearest training stars."""

import numpy as np
from scipy.spatial import KDTree

from halotrace.arrays import Floats
from halotrace.parallel import thread_count


def mean_neighbour_distance(points: Floats, known: Floats, neighbours: int) -> Floats:
    """Equation 7, with NaN for a point that is not finite."""
    finite = np.isfinite(points).all(axis=1)
    ranks = np.arange(min(neighbours, len(known))) + 1
    nearest, _ = KDTree(known, leafsize=32).query(points[finite], ranks, workers=thread_count())
    distance = np.full(len(points), np.nan)
    distance[finite] = np.mean(nearest, axis=1)
    return distance


def own_neighbour_distance(known: Floats, neighbours: int) -> Floats:
    """The same for each known point among the others."""
    # Each is its own nearest neighbour, at no distance.
    return mean_neighbour_distance(known, known, neighbours + 1) * (1 + 1 / neighbours)
