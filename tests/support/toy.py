"""Spectra that really are quadratic in three labels."""

import numpy as np
import pandas as pd

from tests.support.scipy_cannon import design, quadratic_powers

NAMES = ["Teff", "logg", "FeH"]
CENTRE, SPREAD = np.array([4700, 2.4, -0.4]), np.array([300, 0.5, 0.4])


def toy_spectra(stars, *, pixels=80, noise=0.005, scatter=0.0, seed=0):
    powers = quadratic_powers(3)
    theta = np.random.default_rng(99).normal(size=(len(powers), pixels))
    theta *= np.choose(powers.sum(axis=1), [0.02, 0.02, 0.002])[:, None]
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(stars, 3))
    error = noise * rng.uniform(0.5, 2, (stars, 1)) * rng.uniform(0.8, 1.2, (stars, pixels))
    flux = rng.normal(0.9 + design(powers, points) @ theta, np.hypot(error, scatter))
    return pd.DataFrame(CENTRE + SPREAD * points, columns=NAMES), flux, error
