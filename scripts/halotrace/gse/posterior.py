"""The peak of the model's posterior, and the Gaussian that fits it there (Laplace's method).

The parameters are handled as one vector, whose prior is a standard normal. Sums over blocks of
stars are taken in a fixed order, so the number of threads changes no result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from numpyro import handlers
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from halotrace.arrays import Floats
from halotrace.gse.model import Stars, log_share_seen, model
from halotrace.gse.priors import Populations, Survey, draw_populations
from halotrace.parallel import map_threads

jax.config.update("jax_enable_x64", True)

STEPS_PER_ROUND = (20, 40, 60, 100, 100, 100, 100)
LEVEL_STEPS = 6
ROUND_TOLERANCE = 0.5
SCALING_BLOCKS = 4
"""This many blocks of stars give the Fisher information well enough to guide the climb."""

Draw = tuple[Populations, Any]
"""The physical parameters, and their ``log_share_seen``."""


def _prior_centre(survey: Survey) -> dict[str, Floats]:
    def draw(survey: Survey) -> dict[str, Any]:
        trace = handlers.trace(handlers.seed(draw_populations, 0)).get_trace(survey)
        return {name: site["value"] for name, site in trace.items()}

    sites = jax.eval_shape(draw, survey)
    return {name: np.zeros(site.shape, np.float32) for name, site in sites.items()}


def prior_centre(survey: Survey) -> Floats:
    """The vector of parameters from which a fit starts."""
    return np.zeros(sum(site.size for site in _prior_centre(survey).values()))


def named_parameters(point: Any, survey: Survey) -> dict[str, Any]:
    """A vector of parameters as the values of the NumPyro model's sites."""
    unravel = ravel_pytree(_prior_centre(survey))[1]
    return dict(unravel(point.astype(jnp.float32)))


@jax.jit
def populations_at(point: Any, survey: Survey) -> Draw:
    """What a vector of the sampled parameters stands for."""
    populations = handlers.substitute(draw_populations, named_parameters(point, survey))(survey)
    return populations, log_share_seen(populations, survey)


def _log_likelihoods(values: dict[str, Any], survey: Survey, stars: Stars) -> Any:
    trace = handlers.trace(handlers.substitute(model, values)).get_trace(survey, stars)
    return trace["stars"]["fn"].log_factor


@jax.jit
@jax.value_and_grad
def _block_likelihood(point: Any, survey: Survey, stars: Stars) -> Any:
    return _log_likelihoods(named_parameters(point, survey), survey, stars).sum(dtype=jnp.float64)


@jax.jit
def _seen_and_slopes(point: Any, survey: Survey) -> Any:
    def log_seen(point: Any) -> Any:
        return populations_at(point, survey)[1]

    return log_seen(point), jax.jacrev(log_seen)(point)


@jax.jit
def _block_scores(point: Any, survey: Survey, stars: Stars, seen: Any) -> Any:
    """(stars, parameters): the gradient of each star's log likelihood."""

    def of_star(moved: Any, star: Stars) -> Any:
        values = named_parameters(moved, survey)
        if seen is not None:
            # The integral over the cuts is the same for all stars, so its tangent stands in.
            values["log_seen"] = seen[0] + seen[1] @ (moved - point)
        return _log_likelihoods(values, survey, Stars(*(part[..., None] for part in star)))[0]

    return jax.vmap(jax.grad(of_star), in_axes=(None, -1))(point, stars)


@dataclass(frozen=True)
class Peak:
    """Where a fit ended. ``log_posterior`` lacks a constant that is the same for all fits."""

    point: Floats
    log_posterior: float
    converged: bool


def draw_around(
    point: Floats, survey: Survey, stars: Sequence[Stars], count: int, rng: np.random.Generator
) -> Floats:
    """(count, parameters): draws from the Gaussian that fits the posterior at a peak.

    The loadings stay at the peak. They enter as squares and can be rotated into each other, so no
    Gaussian describes them, and its draws would inflate the scatter of every ratio.
    """
    sites = _prior_centre(survey)
    sites["loadings"] += 1
    held = np.asarray(ravel_pytree(sites)[0], dtype=float)
    root = np.linalg.cholesky(_information(point, survey, stars) + np.diag(1 + 1e8 * held))
    return np.asarray(point + _unscaled(root, rng.standard_normal((len(point), count))).T)


def find_peak(start: Floats, survey: Survey, stars: Sequence[Stars], *, tolerance: float) -> Peak:
    """L-BFGS, in coordinates that each round scales afresh by the Fisher information.

    It ends when ``LEVEL_STEPS`` steps raise the log posterior by less than ``tolerance`` and the
    slope is slight, or when a whole round raises it by less than ``ROUND_TOLERANCE``.
    """
    peak = Peak(start, -np.inf, converged=False)
    some = stars[:SCALING_BLOCKS]
    for steps in STEPS_PER_ROUND:
        information = _information(peak.point, survey, some) * len(stars) / len(some)
        root = np.linalg.cholesky(information + np.eye(len(start)))
        before = peak.log_posterior
        peak = _climb(peak.point, root, survey, stars, steps, tolerance)
        if peak.converged or peak.log_posterior < before + ROUND_TOLERANCE:
            return replace(peak, converged=True)
    return peak


def _climb(
    origin: Floats,
    root: Floats,
    survey: Survey,
    stars: Sequence[Stars],
    steps: int,
    tolerance: float,
) -> Peak:
    history: list[float] = []

    def energy(step: Floats) -> tuple[float, Floats]:
        point = origin + _unscaled(root, step)
        single = point.astype(np.float32)
        parts = map_threads(
            lambda block: jax.device_get(_block_likelihood(single, survey, block)), stars
        )
        value = point @ point / 2 - sum(value for value, _ in parts)
        slope = point - np.sum([slope for _, slope in parts], axis=0, dtype=float)
        if not np.isfinite(value + slope.sum()):
            return 1e30, np.zeros(len(step))
        return float(value), solve_triangular(root, slope, lower=True, check_finite=False)

    def stop_when_level(intermediate_result: Any) -> None:
        history.append(intermediate_result.fun)
        if len(history) > LEVEL_STEPS and history[-1 - LEVEL_STEPS] - history[-1] < tolerance:
            raise StopIteration

    found = minimize(
        energy,
        np.zeros(len(origin)),
        method="L-BFGS-B",
        jac=True,
        callback=stop_when_level,
        options={"maxiter": steps, "maxcor": 30, "ftol": 0},
    )
    converged = found.nit < steps and found.jac @ found.jac / 2 < 10 * tolerance
    return Peak(origin + _unscaled(root, found.x), -found.fun, bool(converged))


def _unscaled(root: Floats, steps: Floats) -> Floats:
    return np.asarray(solve_triangular(root, steps, lower=True, trans="T", check_finite=False))


def _information(point: Floats, survey: Survey, stars: Sequence[Stars]) -> Floats:
    """The Fisher information: the sum of the outer products of the stars' scores."""
    single = point.astype(np.float32)
    seen = None if survey.node_below_step is None else _seen_and_slopes(single, survey)

    def information(block: Stars) -> Floats:
        scores = np.asarray(_block_scores(single, survey, block, seen), dtype=float)
        return np.asarray(scores.T @ scores)

    return np.asarray(sum(map_threads(information, stars)))
