"""Each star's track through the embedding, as a few weighted points."""

from dataclasses import dataclass

import numpy as np

from halotrace.arrays import Floats, Ints
from halotrace.creek.invariants import CENTRE, DEVIATES

SPACING = 1.5
"""The net's chance of a link falls by e over a distance of 1, so finer beads would add nothing."""


@dataclass(frozen=True)
class Beads:
    """``weight`` is the chance that the ``star`` lies at this one of its ``points``."""

    points: Floats
    weight: Floats
    star: Ints

    def mean(self, weight: Floats) -> Floats:
        """Each star's mean point under other weights."""
        return _weighted_means(self.points, weight, self.star)


def string_beads(embedded: Floats) -> Beads:
    """Merge the points of each track that lie close, so that a precise star becomes one bead."""
    count, length, _ = embedded.shape
    if length == 1:
        return Beads(embedded[:, 0], np.ones(count), np.arange(count))
    steps = np.linalg.norm(np.diff(embedded, axis=1, prepend=embedded[:, :1]), axis=2)
    arc = np.nancumsum(steps, axis=1)
    place = np.rint((arc - arc[:, [CENTRE]]) / SPACING)
    star, point = np.nonzero(np.isfinite(embedded).all(axis=2))
    starts = (np.diff(star, prepend=-1) != 0) | (np.diff(place[star, point], prepend=0) != 0)
    bead, weight = np.cumsum(starts) - 1, np.exp(-(DEVIATES[point] ** 2) / 2)
    weight /= np.bincount(star, weight)[star]
    points = _weighted_means(embedded[star, point], weight, bead)
    return Beads(points, np.bincount(bead, weight).astype(float), star[starts])


def _weighted_means(points: Floats, weight: Floats, group: Ints) -> Floats:
    sums = np.column_stack([np.bincount(group, weight * axis) for axis in points.T])
    return np.asarray(sums / np.bincount(group, weight)[:, None])
