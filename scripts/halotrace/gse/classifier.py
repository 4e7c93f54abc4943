"""The logistic model of equation 12, sampled with NUTS.

The [X/H] are nearly collinear, so the posterior is a thin, straight ridge that may run into the
prior's bounds. NumPyro's usual map from bounds to the real line would bend it. Instead NUTS
samples the coefficients themselves, between soft walls that stand outside the bounds, and draws
beyond the bounds are dropped, which leaves exactly the posterior under the uniform prior. With
the ridge's curvature as a dense mass matrix, a draw then takes a few steps and not hundreds.
"""

from typing import Any

import jax
import numpy as np
import numpyro.distributions as dist
import pandas as pd
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
from numpyro.infer import MCMC, NUTS
from sklearn.model_selection import StratifiedKFold

from halotrace.arrays import Bools, Floats
from halotrace.errors import DataError
from halotrace.gse.features import CONSTANT, design_matrix
from halotrace.gse.laplace import Laplace
from halotrace.gse.training_set import MIN_MEMBERS
from halotrace.random import stream

PRIOR = 50.0
WALL = 10.0
MAX_R_HAT = 1.01
MIN_EFFECTIVE_SAMPLES = 400
FOLDS = 10


def _misfit(beta: Any, design: Any, is_member: Any, included: Any = 1.0) -> Any:
    return -(dist.Bernoulli(logits=design @ beta).log_prob(is_member) * included).sum()


def _rounded_energy(beta: Any, *data: Any) -> Any:
    """With a normal prior as wide as the uniform one, so that there is always a peak."""
    return _misfit(beta, *data) + 1.5 * (beta @ beta) / PRIOR**2


_LAPLACE = Laplace(_rounded_energy)


def _first_guess(design: Floats) -> Floats:
    # Not zero: at a logit of exactly zero, the gradient of NumPyro's Bernoulli is wrong.
    return np.asarray(-0.1 * np.eye(design.shape[1])[0])


def require_both_roles(training: pd.DataFrame) -> None:
    """Refuse a training set with too few members, or too few stars to compare them with."""
    members = (training["role"] == "member").sum()
    others = len(training) - members
    if min(members, others) < MIN_MEMBERS:
        raise DataError(
            f"The classifier has {members} reference members and {others} comparison stars with "
            f"every feature, and needs {MIN_MEMBERS} of each. Give gse.members, widen gse.box, or "
            "list only well-filled columns in gse.features."
        )


def _design_and_members(training: pd.DataFrame, elements: list[str]) -> tuple[Floats, Bools]:
    return design_matrix(training[elements]), (training["role"] == "member").to_numpy()


def fit_classifier(
    training: pd.DataFrame, elements: list[str], *, chains: int, warmup: int, draws: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The summary and the draws of a fit that has converged, given the stars' ``role``."""
    design, is_member = _design_and_members(training, elements)
    samples, divergences = sample_posterior(
        design, is_member, chains=chains, warmup=warmup, draws=draws, seed=seed
    )
    terms = [CONSTANT, *elements]
    summary = summarise(samples, terms)
    require_convergence(summary, divergences)
    return summary, pd.DataFrame(samples.reshape(-1, len(terms)), columns=terms)


def score_training_stars(
    training: pd.DataFrame, elements: list[str], mean: Floats, *, refit: bool, seed: int
) -> pd.DataFrame:
    """The table ``Classifier.training``. Coefficients from elsewhere need no ``refit``."""
    design, is_member = _design_and_members(training, elements)
    return training[["source_id", "role"]].assign(
        logit=design @ mean,
        out_of_fold=out_of_fold_logits(design, is_member, seed=seed) if refit else design @ mean,
        fe_h_only=out_of_fold_logits(design[:, :2], is_member, seed=seed),
    )


def sample_posterior(
    design: Floats, is_member: Bools, *, chains: int, warmup: int, draws: int, seed: int
) -> tuple[Floats, int]:
    """Coefficients as (chains, draws, terms), and the number of divergent transitions."""
    data = (design, is_member.astype(int))
    mode, covariance = _LAPLACE.fit(_first_guess(design), *data, np.ones(len(design)))
    rng = stream(seed, "gse_sampler")

    def energy(beta: Any) -> Any:
        beyond = jax.nn.relu(abs(beta) - PRIOR) / WALL
        return _misfit(beta, *data) + beyond @ beyond / 2

    kernel = NUTS(
        potential_fn=energy,
        step_size=0.5,
        dense_mass=True,
        inverse_mass_matrix=covariance,
        adapt_mass_matrix=False,
        target_accept_prob=0.95,
    )

    def run_chain(key_and_start: Any) -> Any:
        sampler = MCMC(kernel, num_warmup=warmup, num_samples=draws, progress_bar=False)
        sampler.run(key_and_start[0], init_params=key_and_start[1])
        return sampler.get_samples(), sampler.get_extra_fields()["diverging"]

    # One compilation serves all chains, where NumPyro's own loop would compile for each.
    keys = jax.random.split(jax.random.PRNGKey(rng.integers(2**31)), chains)
    starts = rng.multivariate_normal(mode, covariance, chains)
    samples, diverged = jax.device_get(jax.lax.map(run_chain, (keys, starts)))
    inside = [chain[np.abs(chain).max(axis=1) <= PRIOR] for chain in samples]
    length = min(map(len, inside))
    if length < 10:
        raise DataError(
            f"The GSE coefficients press against their bounds of {PRIOR:g}: the features "
            "separate the members perfectly. Use more comparison stars, or fewer features."
        )
    return np.array([chain[:length] for chain in inside]), int(diverged.sum())


def summarise(samples: Floats, terms: list[str]) -> pd.DataFrame:
    """The paper's Table 2, with 95% intervals and each term's convergence."""
    pooled = samples.reshape(-1, len(terms))
    low, high = np.percentile(pooled, [2.5, 97.5], axis=0)
    return pd.DataFrame(
        {
            "term": terms,
            "mean": pooled.mean(axis=0),
            "std": pooled.std(axis=0),
            "lower_95": low,
            "upper_95": high,
            "r_hat": split_gelman_rubin(samples),
            "effective_samples": effective_sample_size(samples),
        }
    )


def require_convergence(summary: pd.DataFrame, divergences: int) -> None:
    r_hat = summary["r_hat"]
    effective = summary["effective_samples"]
    if divergences or not ((r_hat <= MAX_R_HAT) & (effective >= MIN_EFFECTIVE_SAMPLES)).all():
        raise DataError(
            f"The GSE fit has not converged: R-hat is up to {r_hat.max():.3f} (limit {MAX_R_HAT}), "
            f"there are {effective.min():.0f} effective samples (it needs {MIN_EFFECTIVE_SAMPLES}) "
            f"and {divergences} divergences. Raise gse.sampler.draws and gse.sampler.warmup, or "
            "use more reference members or fewer features."
        )


def out_of_fold_logits(design: Floats, is_member: Bools, *, seed: int) -> Floats:
    """Each star's log odds at the peak (see ``_rounded_energy``) for the other folds."""
    state = stream(seed, "gse_folds").integers(2**31)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=state)
    logits = np.empty(len(design))
    mode = _first_guess(design)
    for _, held_out in folds.split(design, is_member):
        # Weights keep the arrays' shapes, so that one compilation serves every fold.
        included = np.ones(len(design))
        included[held_out] = 0
        mode = _LAPLACE.mode(mode, design, is_member.astype(int), included)
        logits[held_out] = design[held_out] @ mode
    return logits
