"""A pseudo-continuum that does not depend on the S/N."""

import numpy as np
from scipy import fft

from halotrace.arrays import Floats


def smooth_continuum(flux: Floats, sigma_pixels: float) -> Floats:
    """A straight line fitted around each pixel with Gaussian weights; NaN where it is not positive.

    It is linear in the flux, so noise cannot bias it as it does an envelope. Unlike a running
    mean, it follows a slope to the ends of an arm.
    """
    known, count = np.isfinite(flux), len(flux)
    size = fft.next_fast_len(count + min(count, int(6 * sigma_pixels) + 1), real=True)
    lag = fft.fftfreq(size, sigma_pixels / size)
    kernels = fft.rfft(np.exp(-(lag**2) / 2) * lag ** np.arange(3)[:, None])
    weight, value = fft.rfft([known.astype(float), np.where(known, flux, 0)], size)
    w0, w1, w2, v0, v1 = fft.irfft(np.vstack([kernels * weight, kernels[:2] * value]), size)[
        :, :count
    ]
    with np.errstate(all="ignore"):
        level = (w2 * v0 - w1 * v1) / (w0 * w2 - w1**2)
    return np.where(known & (level > 0), level, np.nan)
