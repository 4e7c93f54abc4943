"""A potential's forces as bicubic patches, which the integrator finds without a logarithm.

The coordinates are R^2 + SOFTENING and z^2 + SOFTENING. Cells split each power of two into
2^BITS equal parts, so a float's own exponent and leading bits are the cell's index, and its
other bits the place within the cell.
"""

import numpy as np
from scipy.interpolate import CubicSpline

from halotrace.arrays import Floats
from halotrace.orbits.potential import Potential

BITS = 3
LOWEST_POWER, HIGHEST_POWER = -16, 25
SOFTENING = 2.0**LOWEST_POWER
CELLS = (HIGHEST_POWER - LOWEST_POWER) << BITS


def force_table(potential: Potential) -> Floats:
    """(CELLS^2, 32) coefficients of the stiffness in R and in z, times the coordinates' sum.

    That product is nearly the circular speed squared, so it is far smoother than the force.
    The last axis runs over the power in R, the power in z (both falling), and the two forces.
    """
    index = np.arange(CELLS + 1)
    edges = SOFTENING * 2.0 ** (index >> BITS) * (1 + index % 2**BITS / 2**BITS)
    lengths = np.sqrt(np.maximum(edges - SOFTENING, 1e-8))
    smooth = np.stack(potential.stiffness(lengths, lengths), axis=-1)
    smooth *= (edges[:, None] + edges)[..., None]
    to_unit_cell = np.diff(edges) ** np.arange(3, -1, -1)[:, None]
    along_z = CubicSpline(edges, smooth, axis=1).c * to_unit_cell[..., None, None]
    both = CubicSpline(edges, along_z, axis=2).c * to_unit_cell[..., None, None, None]
    return np.ascontiguousarray(both.transpose(1, 3, 0, 2, 4), np.float32).reshape(CELLS**2, 32)
