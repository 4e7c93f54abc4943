import numpy as np
import pytest
from scipy.stats import binom

from halotrace.creek.significance import NEIGHBOURS, TOLERANCE, NeighbourCounts


def test_a_groups_chance_is_its_least_binomial_tail(rng):
    stars, catalogues = 60, 9
    neighbours = np.array([rng.permutation(stars)[: NEIGHBOURS[-1]] for _ in range(stars)])
    smooth = rng.poisson(NEIGHBOURS / 2, (stars, len(NEIGHBOURS))).astype(float)
    members = np.arange(25)
    share = TOLERANCE / (TOLERANCE + catalogues)
    tails = [
        binom.sf(np.isin(neighbours[star, :size], members).sum() - 1, size + others, share)
        for star in members
        for size, others in zip(NEIGHBOURS, smooth[star], strict=True)
    ]
    counts = NeighbourCounts(neighbours, smooth, catalogues)
    assert min(tails) < 0.01
    assert counts.chance(members) == pytest.approx(min(tails))
    assert counts.family_wise(np.array([1e-6, 0.5])).tolist() == pytest.approx([3e-4, 1])


def test_a_neighbourhood_that_was_not_searched_whole_proves_nothing():
    neighbours = np.tile(np.arange(NEIGHBOURS[-1]), (40, 1))
    counts = NeighbourCounts(neighbours, np.full((40, len(NEIGHBOURS)), np.inf), 9)
    assert counts.chance(np.arange(40)) == 1
