"""The stars' true [Fe/H], given the measured one, and smooth functions of it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from halotrace.arrays import Floats

GRID_POINTS = 48
TERMS = 8
"""The number of basis functions of each smooth curve."""
CORRELATION_DEX = 0.55
CURVE_RANGE = (-2.6, 0.5)
"""Beyond this range of [Fe/H], a curve keeps its last value."""
DECONVOLUTION_STEPS = 8


@dataclass(frozen=True)
class MetallicityGrid:
    """``density`` is the share of the sample whose true [Fe/H] is at each of the ``points``."""

    points: Floats
    density: Floats

    def weights(self, fe_h: Floats, errors: Floats) -> Floats:
        """(points, stars): where each star's true [Fe/H] lies, before its population is known."""
        joint = self.density[:, None] * _likelihood(self.points, fe_h, errors)
        return np.asarray(joint / joint.sum(axis=0))


def deconvolve(fe_h: Floats, errors: Floats) -> MetallicityGrid:
    """Undo the errors by Richardson-Lucy iteration, stopped before it amplifies the noise."""
    low, high = np.quantile(fe_h, [0.0005, 0.9995])
    points = np.linspace(low - 0.02, high + 0.02, GRID_POINTS)
    likelihood = _likelihood(points, fe_h, errors)
    density = np.full(GRID_POINTS, 1 / GRID_POINTS)
    for _ in range(DECONVOLUTION_STEPS):
        density = density * (likelihood @ (1 / (density @ likelihood))) / len(fe_h) + 1e-12
    return MetallicityGrid(points, density)


def _likelihood(points: Floats, fe_h: Floats, errors: Floats) -> Floats:
    # An error below half the spacing would put a star on the nearest point, and so move it.
    width = np.maximum(errors, (points[1] - points[0]) / 2)
    inside = np.clip(fe_h, points[0], points[-1])
    return np.asarray(np.exp(-0.5 * ((points[:, None] - inside) / width) ** 2))


def curve_basis(fe_h: Floats) -> Floats:
    """(TERMS, values). With standard normal coefficients, a smooth curve of unit variance."""
    knots, functions = _eigenfunctions()
    return np.array([np.interp(fe_h, knots, function) for function in functions])


@cache
def _eigenfunctions() -> tuple[Floats, Floats]:
    """The leading terms of a Gaussian process with a squared-exponential kernel."""
    knots = np.linspace(*CURVE_RANGE, 125)
    kernel = np.exp(-0.5 * (np.subtract.outer(knots, knots) / CORRELATION_DEX) ** 2)
    variances, vectors = np.linalg.eigh(kernel)
    functions = (vectors[:, -TERMS:] * np.sqrt(variances[-TERMS:])).T
    # An eigenvector's sign is arbitrary, and the random draws must not depend on it.
    return knots, functions * np.sign(functions[:, :1])
