"""Newton's method on many stars' chi-square polynomials (see ``chi_square``).

Points here are homogeneous: ``x[0]`` is 1 and the rest are the scaled labels.
"""

from typing import NamedTuple

import numpy as np

from halotrace.arrays import Floats
from halotrace.cannon.chi_square import HessianPlan
from halotrace.compiled import compiled

MAX_STEPS = 200
TOLERANCE = 1e-5
"""The fall in chi-square that the last step of a fit may still expect."""
SAME_BASIN = 0.5
"""A descent stops once its quadratic model points this close, in chi-square, to a known minimum."""


class Work(NamedTuple):
    table: Floats
    basis: Floats
    hessian: Floats
    gradient: Floats
    trial: Floats
    trial_hessian: Floats
    trial_gradient: Floats
    lower: Floats
    step: Floats


@compiled
def _allocate(plan: HessianPlan, size: int) -> Work:
    return Work(
        np.zeros((len(plan.first), len(plan.basis))),
        np.empty(len(plan.basis)),
        np.empty((size, size)),
        np.empty(size),
        np.ones(size),
        np.empty((size, size)),
        np.empty(size),
        np.empty((size, size)),
        np.zeros(size),
    )


@compiled
def _fill(plan: HessianPlan, coefficients: Floats, entries: int, table: Floats) -> None:
    flat = table.ravel()
    target = plan.target
    source = plan.source
    factor = plan.factor
    for k in range(entries):
        flat[target[k]] = factor[k] * coefficients[source[k]]


@compiled
def _evaluate(plan: HessianPlan, work: Work, x: Floats, hessian: Floats, gradient: Floats) -> float:
    """The polynomial's value at ``x``; its derivatives go into the last two arguments."""
    table = work.table
    basis = work.basis
    variables = plan.basis
    for column in range(len(basis)):
        product = 1.0
        for k in range(variables.shape[1]):
            product *= x[variables[column, k]]
        basis[column] = product
    for row in range(len(table)):
        total = 0.0
        for column in range(len(basis)):
            total += table[row, column] * basis[column]
        hessian[plan.first[row], plan.second[row]] = total
        hessian[plan.second[row], plan.first[row]] = total
    value = 0.0
    for i in range(len(x)):
        total = 0.0
        for j in range(len(x)):
            total += hessian[i, j] * x[j]
        gradient[i] = total / (plan.degree - 1)
        value += gradient[i] * x[i]
    return value / plan.degree


@compiled
def _newton_step(hessian: Floats, gradient: Floats, damping: float, work: Work) -> float:
    """Solve (H + damping) step = -gradient. Returns -gradient.step, or -1 if H is indefinite."""
    lower = work.lower
    step = work.step
    size = len(gradient)
    descent = 0.0
    for i in range(1, size):
        pivot = hessian[i, i] + damping
        rest = -gradient[i]
        for j in range(1, i):
            value = hessian[i, j]
            for k in range(1, j):
                value -= lower[i, k] * lower[j, k]
            value *= lower[j, j]
            lower[i, j] = value
            pivot -= value * value
            rest -= value * step[j]
        if not pivot > 0:
            return -1.0
        lower[i, i] = 1 / np.sqrt(pivot)
        step[i] = rest * lower[i, i]
        descent += step[i] ** 2
    for i in range(size - 1, 0, -1):
        step[i] *= lower[i, i]
        for k in range(1, i):
            step[k] -= lower[i, k] * step[i]
    return descent


@compiled
def _descend(plan: HessianPlan, work: Work, x: Floats, known: Floats) -> float:
    """Move ``x`` to a local minimum by damped Newton steps and return its value.

    Returns infinity if it finds none, or is about to arrive at a row of ``known``.
    """
    hessian = work.hessian
    gradient = work.gradient
    trial = work.trial
    step = work.step
    trial_hessian = work.trial_hessian
    trial_gradient = work.trial_gradient
    value = _evaluate(plan, work, x, hessian, gradient)
    damping = 0.0
    for _ in range(MAX_STEPS):
        descent = _newton_step(hessian, gradient, damping, work)
        if descent < 0:
            damping = max(4 * damping, _least_damping(hessian))
            continue
        for i in range(1, len(x)):
            trial[i] = x[i] + step[i]
        if descent < 2 * TOLERANCE:
            x[:] = trial
            return value - descent / 2
        if damping == 0 and _is_known(trial, hessian, known):
            return np.inf
        trial_value = _evaluate(plan, work, trial, trial_hessian, trial_gradient)
        if trial_value < value:
            if value - trial_value > 0.35 * descent:
                damping = damping / 8 if damping > 0.3 * _least_damping(hessian) else 0.0
            value = trial_value
            x[:] = trial
            hessian, trial_hessian = trial_hessian, hessian
            gradient, trial_gradient = trial_gradient, gradient
        else:
            damping = max(4 * damping, _least_damping(hessian))
    return np.inf


@compiled
def _least_damping(hessian: Floats) -> float:
    """A damping that matters to the worst-measured label and to no other."""
    least = np.inf
    for i in range(1, len(hessian)):
        least = min(least, abs(hessian[i, i]))
    return 0.3 * least + 1e-3


@compiled
def _is_known(x: Floats, hessian: Floats, known: Floats) -> bool:
    for row in range(len(known)):
        distance = 0.0
        for i in range(1, len(x)):
            for j in range(1, len(x)):
                distance += (x[i] - known[row, i]) * hessian[i, j] * (x[j] - known[row, j])
        if distance < 2 * SAME_BASIN:
            return True
    return False


@compiled
def find_minima(
    plan: HessianPlan, coefficients: Floats, starts: Floats
) -> tuple[Floats, Floats, Floats]:
    """Descend from every start, (stars, starts, 1 + labels).

    Returns each star's distinct minima, their values, and their Hessians over the labels.
    The places that are left over have an infinite value.
    """
    stars, count, size = starts.shape
    minima = np.zeros((stars, count, size))
    values = np.full((stars, count), np.inf)
    hessians = np.zeros((stars, count, size - 1, size - 1))
    work = _allocate(plan, size)
    x = np.empty(size)
    for star in range(stars):
        _fill(plan, coefficients[star], len(plan.target), work.table)
        found = 0
        for start in range(count):
            x[:] = starts[star, start]
            value = _descend(plan, work, x, minima[star, :found])
            if value < np.inf:
                _evaluate(plan, work, x, work.hessian, work.gradient)
                minima[star, found] = x
                values[star, found] = value
                hessians[star, found] = work.hessian[1:, 1:]
                found += 1
    return minima, values, hessians


@compiled
def refit(
    plan: HessianPlan, coefficients: Floats, changes: Floats, minima: Floats, handicaps: Floats
) -> Floats:
    """The best labels after each change, (stars, changes, terms), to the first coefficients.

    Each fit starts from all of the star's minima that have a finite handicap, and the lowest
    value plus handicap wins. NaN marks a failure.
    """
    stars, count, terms = changes.shape
    size = minima.shape[2]
    fits = np.full((stars, count, size - 1), np.nan)
    work = _allocate(plan, size)
    x = np.empty(size)
    changed = np.empty(terms)
    for star in range(stars):
        _fill(plan, coefficients[star], len(plan.target), work.table)
        for change in range(count):
            for term in range(terms):
                changed[term] = coefficients[star, term] + changes[star, change, term]
            _fill(plan, changed, plan.data_entries, work.table)
            best = np.inf
            for start in range(minima.shape[1]):
                if handicaps[star, start] < np.inf:
                    x[:] = minima[star, start]
                    value = _descend(plan, work, x, minima[star, :0]) + handicaps[star, start]
                    if value < best:
                        best = value
                        fits[star, change] = x[1:]
    return fits
