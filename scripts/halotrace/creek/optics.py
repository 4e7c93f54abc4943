"""OPTICS with the Manhattan metric (Ankerst et al. 1999), with scikit-learn's own results."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import cluster_optics_xi

from halotrace.arrays import Floats, Ints
from halotrace.compiled import compiled
from halotrace.creek.hierarchy import Hierarchy
from halotrace.errors import DataError

_TICKS = 1e15
"""scikit-learn rounds distances to 15 decimals, which decides its ties."""


def run_optics(points: Floats, *, min_samples: int = 7, xi: float = 0.001) -> Hierarchy:
    """Order the rows of ``points``, and find their nested groups. No distances are stored."""
    points = np.asarray(points, dtype=float)
    if len(points) <= min_samples:
        raise DataError(f"{len(points)} stars are too few. Lower creek.optics.min_samples.")
    furthest = np.ravel(KDTree(points).query(points, [min_samples], p=1)[1])
    core = sum(np.abs(column - column[furthest]) for column in points.T)
    order, ticks, predecessor = _order(points.T.copy(), np.rint(np.asarray(core) * _TICKS))
    reachability = ticks / _TICKS
    with np.errstate(divide="ignore"):
        _, nodes = cluster_optics_xi(
            reachability=reachability,
            predecessor=predecessor,
            ordering=order,
            min_samples=min_samples,
            xi=xi,
        )
    return Hierarchy(
        order, reachability[order], np.add(nodes.reshape(-1, 2), [0, 1], dtype=np.int64)
    )


@compiled
def _order(columns: Floats, core: Floats) -> tuple[Ints, Floats, Ints]:
    """Points still waiting fill the front of each array, so that the loops vectorise."""
    count = columns.shape[1]
    order, predecessor, final = np.empty(count, np.int64), np.empty(count, np.int64), core.copy()
    names, source = np.arange(count), np.full(count, -1)
    reach, distance = np.full(count, np.inf), np.empty(count)
    # Positive floats sort as their bits do, and a minimum of integers vectorises.
    bits = reach.view(np.int64)
    at = 0
    for left in range(count - 1, -1, -1):
        point, here = names[at], columns[:, at].copy()
        order[count - 1 - left], final[point], predecessor[point] = point, reach[at], source[at]
        names[at], reach[at], source[at] = names[left], reach[left], source[left]
        columns[:, at] = columns[:, left]
        distance[:left] = 0
        for axis in range(len(here)):
            column, value = columns[axis], here[axis]
            for index in range(left):
                distance[index] += abs(column[index] - value)
        floor = core[point]
        for index in range(left):
            offer = max(np.rint(distance[index] * _TICKS), floor)
            source[index] = point if offer < reach[index] else source[index]
            reach[index] = min(offer, reach[index])
        least = bits[0]
        for index in range(left):
            least = min(least, bits[index])
        first = count * count
        for index in range(left):
            first = min(first, names[index] * count + index if bits[index] == least else first)
        at = first % count
    return order, final, predecessor
