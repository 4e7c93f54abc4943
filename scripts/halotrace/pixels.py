"""Which pixels of a spectrum carry a measurement."""

import numpy as np

from halotrace.arrays import Bools, Floats


def usable_pixels(flux: Floats, error: Floats) -> Bools:
    return np.asarray(np.isfinite(flux) & (error > 0) & (error < np.inf))
