"""A plain Cannon, pixel by pixel and star by star, that shares no code with the library."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.optimize import least_squares, minimize_scalar


def design(powers, points):
    return np.prod(np.atleast_2d(points)[:, None] ** powers, axis=2)


def quadratic_powers(count):
    pairs = combinations_with_replacement(range(count + 1), 2)
    return np.array([np.bincount(pair, minlength=count + 1)[1:] for pair in pairs])


def fit_pixel(terms, flux, error):
    """Equation 4's coefficients and scatter, by a search over the scatter."""
    good = np.isfinite(flux) & np.isfinite(error)
    terms, flux, variance = terms[good], flux[good].astype(float), error[good].astype(float) ** 2

    def solve(scatter):
        weight = 1 / (variance + scatter**2)
        weighted = terms.T * weight
        theta = np.linalg.solve(weighted @ terms, weighted @ flux)
        return theta, np.sum(weight * (flux - terms @ theta) ** 2 - np.log(weight))

    best = minimize_scalar(lambda s: solve(s)[1], bounds=(0, flux.std()), options={"xatol": 1e-6})
    return solve(best.x)[0], best.x


def fit_star(model, flux, error, starts=None):
    """Equation 5 from each start: the best labels, their errors and chi-square."""
    good = np.isfinite(flux) & np.isfinite(error) & np.isfinite(model.scatter)
    sigma = np.hypot(error[good].astype(float), model.scatter[good])
    theta, target, powers = model.theta[:, good] / sigma, flux[good] / sigma, model.powers
    lowered = np.maximum(powers - np.eye(powers.shape[1], dtype=int)[:, None], 0)

    def residual(x):
        return design(powers, x)[0] @ theta - target

    def jacobian(x):
        return ((powers.T * np.prod(x**lowered, axis=2)) @ theta).T

    starts = np.zeros((1, powers.shape[1])) if starts is None else starts
    fits = [least_squares(residual, x, jacobian, method="lm") for x in starts]
    best = min(fits, key=lambda fit: fit.cost)
    errors = np.sqrt(np.diag(np.linalg.inv(best.jac.T @ best.jac)))
    return model.pivots + model.scales * best.x, model.scales * errors, 2 * best.cost


def chi_square(model, labels, flux, error):
    """Equation 5's sum at the given labels, for many stars."""
    predicted = (
        design(model.powers, (np.asarray(labels) - model.pivots) / model.scales) @ model.theta
    )
    return np.nansum(
        (flux - predicted) ** 2 / (error.astype(float) ** 2 + model.scatter**2), axis=1
    )
