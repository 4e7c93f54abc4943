"""The metal-poor stars' velocities as a mixture of GSE and three in-situ populations.

Each in-situ population is a rotating Gaussian in (Vr, Vphi, Vz). GSE is two Gaussian lobes,
one falling in and one moving out. The shapes are the same at every [Fe/H]; the shares are free
in each bin of it. No abundance but [Fe/H] enters, so the result can judge the classifier.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ints
from halotrace.errors import DataError
from halotrace.gse.laplace import Laplace
from halotrace.gse.purity import POPULATIONS, Mixture, dynamical_sample, log_densities
from halotrace.random import stream

BIN_EDGES = (-1.7, -1.4, -1.2, -1.0, -0.8, -0.65)
MAX_STARS_PER_BIN = 3000
DRAWS = 400

# Normal priors, a row per population: the logs of the three dispersions, then the mean Vphi in
# units of 100 km/s. After them comes the log of the speed of GSE's lobes.
_TYPICAL = np.array([[100, 45, 80, 0], [130, 85, 80, 50], [65, 45, 45, 170], [38, 25, 20, 215]])
_MEAN = np.r_[np.column_stack([np.log(_TYPICAL[:, :3]), _TYPICAL[:, 3] / 100]).ravel(), np.log(180)]
_WIDTH = np.r_[[0.3, 0.3, 0.3, 0.2], [0.3, 0.3, 0.3, 0.4], [0.25] * 4, [0.2, 0.2, 0.2, 0.1], 0.25]
_SHARE_WIDTH = 2.5


def fit_mixture(stars: pd.DataFrame, *, max_fe_h: float, seed: int) -> Mixture:
    """Draws from the posterior, in Laplace's approximation, given the stars of ``gse.stars``."""
    edges = np.array([*(edge for edge in BIN_EDGES if edge < max_fe_h), max_fe_h])
    rng = stream(seed, "gse_mixture")
    sample = dynamical_sample(stars).query("Fe < @max_fe_h")
    if len(sample) < 100:
        raise DataError(f"only {len(sample)} metal-poor stars outside the training set have orbits")
    bins = np.searchsorted(edges, sample["Fe"])
    rows = np.concatenate(
        [rng.permutation(np.flatnonzero(bins == n))[:MAX_STARS_PER_BIN] for n in range(len(edges))]
    )
    velocities = sample[["Vr", "Vphi", "Vz"]].to_numpy()[rows]
    start = np.r_[_MEAN, np.zeros(len(edges) * len(POPULATIONS))]
    data = (velocities, bins[rows], sample["weight"].to_numpy()[rows])
    draws = rng.multivariate_normal(*_LAPLACE.fit(start, *data), DRAWS)
    return Mixture(edges, *(np.asarray(part) for part in jax.jit(jax.vmap(_unpack))(draws)))


def _unpack(parameters: Any) -> tuple[Any, Any, Any]:
    shapes = parameters[: _MEAN.size - 1].reshape(len(POPULATIONS), 4)
    lobes = jnp.zeros(len(POPULATIONS)).at[0].set(jnp.exp(parameters[_MEAN.size - 1]))
    centres = jnp.column_stack([lobes, 100 * shapes[:, 3]])
    shares = jax.nn.softmax(parameters[_MEAN.size :].reshape(-1, len(POPULATIONS)))
    return centres, jnp.exp(shapes[:, :3]), shares


def _energy(parameters: Any, velocities: Floats, bins: Ints, weights: Floats) -> Any:
    centres, dispersions, shares = _unpack(parameters)
    joint = log_densities(centres, dispersions, velocities, jnp) + jnp.log(shares)[bins]
    pulls = jnp.r_[
        (parameters[: _MEAN.size] - _MEAN) / _WIDTH, parameters[_MEAN.size :] / _SHARE_WIDTH
    ]
    return pulls @ pulls / 2 - jax.nn.logsumexp(joint, axis=1) @ weights


_LAPLACE = Laplace(_energy)
