"""Overdensities against the smooth halo, with a bound on the chance of any false one.

The tests are fixed before any group is known: around each star, the neighbourhoods that reach its
``NEIGHBOURS``-th nearest neighbours. If the sample were one more smooth catalogue, each star in a
neighbourhood would be from it with a known chance, which makes each test binomial. A group takes
the best test that its own members pass, times the number of tests (Bonferroni), and so its p-value
holds however the group was found.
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
    """The real and the smooth stars around each star.

    ``neighbours`` lists each star's real ones, nearest first, and -1 for none. ``smooth`` counts
    the stars of all smooth ``catalogues`` in each of its neighbourhoods.
    """

    neighbours: Ints
    smooth: Floats
    catalogues: float

    def chance(self, members: Ints) -> float:
        """The least chance, over the members' neighbourhoods, of finding as many members in it."""
        is_member = np.isin(self.neighbours[members], members)
        inside = is_member.cumsum(axis=1)[:, NEIGHBOURS - 1]
        smooth = self.smooth[members]
        share = TOLERANCE / (TOLERANCE + self.catalogues)
        # The binomial chance of `inside` or more among NEIGHBOURS + smooth stars.
        tail = betainc(np.maximum(inside, 1), NEIGHBOURS - inside + smooth + 1, share)
        return float(np.where((inside > 0) & np.isfinite(smooth), tail, 1).min())

    def family_wise(self, chance: Floats) -> Floats:
        return np.minimum(chance * self.smooth.size, 1)
