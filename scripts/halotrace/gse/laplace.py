"""The peak of a posterior, and the Gaussian that fits it there."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from scipy.optimize import minimize

from halotrace.arrays import Floats
from halotrace.errors import DataError

jax.config.update("jax_enable_x64", True)
_NO_PEAK = "The GSE fit found no peak. Drop features that repeat others."


class Laplace:
    """For a JAX function of a vector and any data: minus the log of a posterior."""

    def __init__(self, energy: Callable[..., Any]) -> None:
        self._value_and_slope = jax.jit(jax.value_and_grad(energy))

    def mode(self, start: Floats, *data: Any) -> Floats:
        found = minimize(self._evaluate, start, jax.device_put(data), "BFGS", jac=True)
        if not found.jac @ found.hess_inv @ found.jac < 0.01:
            raise DataError(_NO_PEAK)
        return np.asarray(found.x)

    def fit(self, start: Floats, *data: Any) -> tuple[Floats, Floats]:
        """The mode and the covariance."""
        mode = self.mode(start, *data)
        # Differences of the gradient take less time than compiling the Hessian would.
        shifts = 1e-6 * np.eye(len(mode))
        slopes = [[self._evaluate(mode + h, *data)[1] for h in side] for side in (shifts, -shifts)]
        curvature = np.subtract(slopes[0], slopes[1]) / 2e-6
        curvature = (curvature + curvature.T) / 2
        if not np.linalg.eigvalsh(curvature)[0] > 0:
            raise DataError(_NO_PEAK)
        return mode, np.linalg.inv(curvature)

    def _evaluate(self, point: Floats, *data: Any) -> Any:
        return jax.device_get(self._value_and_slope(point, *data))
