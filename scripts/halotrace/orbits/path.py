"""One star's path through a potential, for a picture of it."""

import numpy as np
from scipy.integrate import odeint

from halotrace.arrays import Floats
from halotrace.orbits.potential import GYR, Potential


def orbit_path(potential: Potential, state: Floats, gyr: float) -> Floats:
    """Rows of x, y and z (kpc), from x, y, z, vx, vy and vz."""

    def rates(now: Floats, _: float) -> Floats:
        lengths = np.maximum([[np.hypot(*now[:2])], [abs(now[2])]], 1e-6)
        radial, vertical = (value.item() for value in potential.stiffness(*lengths))
        return np.asarray(np.r_[now[3:], -now[:3] * [radial, radial, vertical]])

    times = np.linspace(0, gyr * GYR, 3000)
    return np.asarray(odeint(rates, state.astype(float), times, rtol=1e-6, atol=1e-6)[:, :3])
