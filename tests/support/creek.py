"""Small inputs for the tests of CREEK's parts."""

import numpy as np

from halotrace.creek.hierarchy import Hierarchy


def blobs():
    """Twelve Gaussian clumps in five dimensions."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(900, 5)) + 4 * rng.normal(size=(12, 5))[rng.integers(12, size=900)]


BLOBS = blobs()
# Two dips of four and five stars, which together make a third.
NESTED = Hierarchy(
    np.arange(12),
    np.array([np.inf, 9, 9, 1, 1, 1, 8, 1, 1, 1, 1, 9]),
    np.array([[2, 6], [6, 11], [2, 11], [0, 12]]),
)
