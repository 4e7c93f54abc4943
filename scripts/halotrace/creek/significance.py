"""Overdensities against the smooth halo, with a bound on the chance of any false one.

The tests are fixed before any group is known: around each star, the balls that reach its
``NEIGHBOURS``-th nearest neighbours. If the sample were one more smooth catalogue, each star in a
ball would be from it with a known chance, which makes each test binomial. A group takes the best
test that its own members pass, times the number of tests (Bonferroni), and so its p-value holds
however the group was found.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from halotrace.arrays import Floats, Ints

NEIGHBOURS = np.array([6, 9, 13, 20, 30])
TOLERANCE = 2.0
"""The smooth model may be too thin by this factor without any group becoming significant."""


@dataclass(frozen=True)
class NeighbourCounts:
    """``neighbours`` lists each star's, nearest first, and -1 for none. ``smooth`` counts the
    stars of all smooth ``catalogues`` in each of its balls."""

    neighbours: Ints
    smooth: Floats
    catalogues: float

    def chance(self, members: Ints) -> float:
        """The least chance, over the members' balls, of finding as many members in it."""
        inside = np.isin(self.neighbours[members], members).cumsum(axis=1)[:, NEIGHBOURS - 1]
        return float(self._tail(inside, self.smooth[members]).min())

    def family_wise(self, chance: Floats) -> Floats:
        return np.minimum(chance * self.smooth.size, 1)

    def _tail(self, inside: Ints, smooth: Floats) -> Floats:
        share = TOLERANCE / (TOLERANCE + self.catalogues)
        tail = betainc(np.maximum(inside, 1), NEIGHBOURS - inside + smooth + 1, share)
        return np.where((inside > 0) & np.isfinite(smooth), tail, 1)
