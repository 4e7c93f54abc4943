import numpy as np
import pandas as pd

from halotrace.gse.motion import VELOCITY_ERRORS, measured_motion, phase_space
from halotrace.orbits.galaxy import galaxy_model


def test_the_velocity_errors_are_those_of_monte_carlo_draws():
    star = {"ra": 200, "dec": 20, "distance": 6, "pmra": -7, "pmdec": -4, "radial_velocity": 120}
    errors = {"distance": 0.3, "pmra": 0.4, "pmdec": 0.4, "radial_velocity": 8}
    galaxy = galaxy_model("McMillan17", gyr=0)
    one = pd.DataFrame([star | {f"{name}_error": error for name, error in errors.items()}])
    orbit = phase_space(one, galaxy)
    stated = measured_motion(orbit, one, galaxy.frame)[VELOCITY_ERRORS].iloc[0]

    rng = np.random.default_rng(0)
    draws = {name: rng.normal(star[name], error, 20_000) for name, error in errors.items()}
    velocities = phase_space(pd.DataFrame(star | draws), galaxy)[["vx", "vy", "Vz"]].to_numpy()
    x, y, z = orbit[["x", "y", "z"]].iloc[0]
    axes = np.array([[x, y, z], [-y, x, 0], [-x * z, -y * z, x**2 + y**2]])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    np.testing.assert_allclose(stated, (velocities @ axes.T).std(axis=0), rtol=0.03)
