"""The peak of a posterior, and the Gaussian that fits it there."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from scipy.optimize import minimize

from halotrace.arrays import Floats
from halotrace.errors import DataError

jax.config.update("jax_enable_x64", True)


class Laplace:
    """For a JAX function of a vector and any data: minus the log of a posterior."""

    def __init__(self, energy: Callable[..., Any]) -> None:
        self._value_and_slope = jax.jit(jax.value_and_grad(energy))
        self._curvature = jax.jit(jax.hessian(energy))

    def fit(self, start: Floats, *data: Any) -> tuple[Floats, Floats]:
        """The mode and the covariance."""

        def value_and_slope(point: Floats) -> Any:
            return jax.device_get(self._value_and_slope(point, *data))

        def curvature(point: Floats) -> Any:
            return np.asarray(self._curvature(point, *data))

        mode = minimize(value_and_slope, start, jac=True, hess=curvature, method="trust-exact").x
        covariance, slope = (
            np.linalg.pinv(curvature(mode), hermitian=True),
            value_and_slope(mode)[1],
        )
        if not (np.linalg.eigvalsh(covariance)[0] > 0 and slope @ covariance @ slope < 0.01):
            raise DataError("The GSE fit found no peak. Drop features that repeat others.")
        return mode, covariance
