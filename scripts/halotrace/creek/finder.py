"""Exact searches for neighbours in an embedding."""

import numpy as np
from scipy.spatial import KDTree

from halotrace.arrays import Floats, Ints


class Finder:
    """SciPy's tree, on the points' principal axes and with the points stored in its own ``order``.

    A tree splits along axes, and an embedding lies along none of its own. Together the two make
    a search nearly three times faster.
    """

    def __init__(self, points: Floats) -> None:
        self._turn = np.linalg.eigh(np.cov(points.T))[1]
        turned = points @ self._turn
        self.order: Ints = KDTree(turned, 48, balanced_tree=False).indices
        self.tree = KDTree(turned[self.order], 48, balanced_tree=False)
        self._rows = np.r_[self.order, -1]

    def nearest(self, points: Floats, count: int) -> tuple[Floats, Ints]:
        """Distances and rows, (points, count). Past the last point they are infinite and -1."""
        distance, found = self.tree.query(points @ self._turn, list(range(1, count + 1)))
        return np.asarray(distance), self._rows[found]
