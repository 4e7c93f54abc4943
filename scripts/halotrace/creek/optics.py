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
    # scikit-learn gives each node's last star, and a Hierarchy the one after it.
    spans = np.add(nodes.reshape(-1, 2), [0, 1], dtype=np.int64)
    return Hierarchy(order, reachability[order], spans)


@compiled
def _order(columns: Floats, core: Floats) -> tuple[Ints, Floats, Ints]:
    """The order of the points, and each one's reachability and predecessor.

    Points still waiting fill the front of each array, so that the loops vectorise.
    """
    count = columns.shape[1]
    order = np.empty(count, np.int64)
    predecessor = np.empty(count, np.int64)
    reachability = core.copy()
    # For each waiting point: its row, its reachability so far, and the point that offered that.
    rows = np.arange(count)
    reach = np.full(count, np.inf)
    offered_by = np.full(count, -1)
    distance = np.empty(count)
    # Positive floats sort as their bits do, and a minimum of integers vectorises.
    bits = reach.view(np.int64)
    slot = 0
    for waiting in range(count - 1, -1, -1):
        point = rows[slot]
        here = columns[:, slot].copy()
        order[count - 1 - waiting] = point
        reachability[point] = reach[slot]
        predecessor[point] = offered_by[slot]

        # The last waiting point takes over the slot.
        rows[slot] = rows[waiting]
        reach[slot] = reach[waiting]
        offered_by[slot] = offered_by[waiting]
        columns[:, slot] = columns[:, waiting]

        distance[:waiting] = 0
        for axis in range(len(here)):
            column = columns[axis]
            value = here[axis]
            for index in range(waiting):
                distance[index] += abs(column[index] - value)
        floor = core[point]
        for index in range(waiting):
            offer = max(np.rint(distance[index] * _TICKS), floor)
            offered_by[index] = point if offer < reach[index] else offered_by[index]
            reach[index] = min(offer, reach[index])

        # Next comes the lowest row among those of least reachability. One integer holds both the
        # row and its slot, so that this too is a minimum.
        least = bits[0]
        for index in range(waiting):
            least = min(least, bits[index])
        first = count * count
        for index in range(waiting):
            first = min(first, rows[index] * count + index if bits[index] == least else first)
        slot = first % count
    return order, reachability, predecessor
