"""Each star's track through the embedding as a few points, and the search among them."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from halotrace.arrays import Floats, Ints
from halotrace.creek.sample import CENTRE, DEVIATES

SPACING = 1.5
"""The net's chance of a link falls by e over a distance of 1, so closer points add nothing."""
_LEAF_SIZE = 48


@dataclass(frozen=True)
class TrackPoints:
    """``weight`` is the chance that the ``star`` lies at this one of its ``points``."""

    points: Floats
    weight: Floats
    star: Ints

    def mean(self, weight: Floats) -> Floats:
        """Each star's mean point under other weights."""
        return _weighted_means(self.points, weight, self.star)


def thin_tracks(embedded: Floats) -> TrackPoints:
    """Merge the points of each track that lie close, so that a precise star becomes one point."""
    count, length, _ = embedded.shape
    if length == 1:
        return TrackPoints(embedded[:, 0], np.ones(count), np.arange(count))
    # Cut each track into stretches of SPACING, counted from the star's likeliest distance.
    steps = np.linalg.norm(np.diff(embedded, axis=1, prepend=embedded[:, :1]), axis=2)
    arc = np.nancumsum(steps, axis=1)
    stretch = np.rint((arc - arc[:, [CENTRE]]) / SPACING)

    star, point = np.nonzero(np.isfinite(embedded).all(axis=2))
    new_star = np.diff(star, prepend=-1) != 0
    new_stretch = np.diff(stretch[star, point], prepend=0) != 0
    starts = new_star | new_stretch
    merged = np.cumsum(starts) - 1

    weight = np.exp(-(DEVIATES[point] ** 2) / 2)
    weight /= np.bincount(star, weight)[star]
    points = _weighted_means(embedded[star, point], weight, merged)
    return TrackPoints(points, np.bincount(merged, weight).astype(float), star[starts])


def _weighted_means(points: Floats, weight: Floats, group: Ints) -> Floats:
    sums = np.column_stack([np.bincount(group, weight * axis) for axis in points.T])
    return np.asarray(sums / np.bincount(group, weight)[:, None])


class NeighbourIndex:
    """SciPy's tree, on the points' principal axes and with the points stored in its own ``order``.

    A tree splits along axes, and an embedding lies along none of its own. Together the two make
    a search nearly three times faster.
    """

    def __init__(self, points: Floats) -> None:
        self._rotation = np.linalg.eigh(np.cov(points.T))[1]
        rotated = points @ self._rotation
        self.order: Ints = KDTree(rotated, _LEAF_SIZE, balanced_tree=False).indices
        self.tree = KDTree(rotated[self.order], _LEAF_SIZE, balanced_tree=False)
        self._rows = np.r_[self.order, -1]

    def nearest(self, points: Floats, count: int) -> tuple[Floats, Ints]:
        """Distances and rows, (points, count). Past the last point they are infinite and -1."""
        distance, found = self.tree.query(points @ self._rotation, list(range(1, count + 1)))
        return np.asarray(distance), self._rows[found]
