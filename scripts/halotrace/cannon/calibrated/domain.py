"""Where the training stars' own fits lie in the stellar parameters.

The prior draws a foreign star, such as a dwarf, to just outside the training set's edge. Its
labels then look nearly ordinary, but hardly any training star's fit ends up there.
"""

from dataclasses import dataclass

import numpy as np

from halotrace.arrays import Bools, Floats
from halotrace.cannon.neighbours import mean_neighbour_distance, own_neighbour_distance

NEIGHBOURS = 10
USUAL_SHARE = 0.985


@dataclass(frozen=True, eq=False)
class Domain:
    """``whitening`` takes scaled labels to the parameters, with unit covariance."""

    whitening: Floats
    stars: Floats
    limit: float

    def holds(self, points: Floats) -> Bools:
        return mean_neighbour_distance(points @ self.whitening, self.stars, NEIGHBOURS) < self.limit


def fit_domain(points: Floats, parameters: Bools) -> Domain:
    """From out-of-fold fits. Without known ``parameters``, the first three labels serve."""
    axes = np.eye(len(parameters))[:, parameters if parameters.any() else slice(3)]
    chosen = points[np.isfinite(points).all(axis=1)] @ axes
    root = np.linalg.cholesky(np.linalg.inv(np.atleast_2d(np.cov(chosen.T))))
    stars = chosen @ root
    distances = own_neighbour_distance(stars, NEIGHBOURS)
    return Domain(axes @ root, stars, float(np.quantile(distances, USUAL_SHARE)))
