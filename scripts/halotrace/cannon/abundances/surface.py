"""Smooth functions of the stellar parameters: the usual spectrum, and each abundance's trend."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from halotrace.arrays import Bools, Floats, Ints
from halotrace.cannon.polynomial import complete_powers, evaluate
from halotrace.labels import describe_label

STARS_PER_TERM = 20
MAX_ORDER = 4
WIDENING = 10.0
"""The prior on a step in the parameters has this many times the training stars' variance."""
FARTHEST = 6.0
"""In standard deviations. The polynomial is not followed beyond."""


@dataclass(frozen=True, eq=False)
class Surface:
    """A polynomial's terms in the stellar parameters, which are every label but the abundances.

    ``main`` marks Teff, log g and metallicity. ``precision`` is that of the prior on a step in
    the scaled parameters. ``uncertainty`` is the covariance of the coefficients that
    are fitted to values of unit variance.
    """

    pivots: Floats
    scales: Floats
    main: Bools
    is_metallicity: Bools
    powers: Ints
    precision: Floats
    uncertainty: Floats

    def scaled(self, parameters: Floats) -> Floats:
        return np.asarray(np.clip((parameters - self.pivots) / self.scales, -FARTHEST, FARTHEST))

    def terms(self, points: Floats) -> Floats:
        """(stars, terms), at scaled parameters."""
        return evaluate(self.powers, points)

    def slopes(self, points: Floats) -> Floats:
        """The terms' derivatives, (stars, parameters, terms)."""
        slopes = np.empty((len(points), points.shape[1], len(self.powers)))
        for axis, step in enumerate(np.eye(points.shape[1], dtype=int)):
            lowered = np.maximum(self.powers - step, 0)
            slopes[:, axis] = self.powers[:, axis] * evaluate(lowered, points)
        return slopes

    def leverage(self, terms: Floats) -> Floats:
        """The variance of a fitted surface at each star, over that of the values fitted."""
        return np.asarray(np.sum(terms @ self.uncertainty * terms, axis=1))


def fit_surface(parameters: Floats, names: Sequence[str], weight: Floats) -> tuple[Surface, Floats]:
    """The surface, and the (terms, stars) matrix that turns the stars' values into coefficients."""
    labels = [describe_label(name) for name in names]
    main = np.array([label.shapes_all_lines for label in labels], dtype=bool)
    is_metallicity = np.array([label.quantity == "metallicity" for label in labels], dtype=bool)
    pivots = parameters.mean(axis=0)
    scales = parameters.std(axis=0)
    points = (parameters - pivots) / scales
    powers = _choose_powers(main, len(points))
    terms = evaluate(powers, points)
    # Giants lie on a thin branch, across which the high terms are barely fixed.
    damping = np.diag(powers.sum(axis=1) > 1) * 0.01 / len(points)
    solver = np.linalg.solve(terms.T * weight @ terms + damping, terms.T * weight)
    precision = np.linalg.inv(points.T @ points / len(points) + 0.01 * np.eye(len(main)))
    uncertainty = solver @ solver.T
    surface = Surface(
        pivots, scales, main, is_metallicity, powers, precision / WIDENING, uncertainty
    )
    return surface, solver


def _choose_powers(main: Bools, stars: int) -> Ints:
    """The highest order that the stars can fix. The other parameters go no higher than second."""
    if not main.size:
        return np.zeros((1, 0), dtype=int)
    for order in range(MAX_ORDER, 1, -1):
        powers = complete_powers(len(main), order)
        powers = powers[(powers.sum(axis=1) <= 2) | ~powers[:, ~main].any(axis=1)]
        if len(powers) * STARS_PER_TERM <= stars:
            return np.asarray(powers)
    return complete_powers(len(main), 1)
