"""The mean cross-correlation function of the paper's section 4.2 (equation 10)."""

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.detection.templates import Template
from halotrace.pixels import usable_pixels

VELOCITIES_KMS = np.arange(-50.0, 51.0)
MASK_KMS = 10.0
SMOOTHING_KMS = 20.0


def choose_stars(labels: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Random fitted stars from the half, or the ``count``, whose chi-square is nearest 1."""
    sound = labels[labels["flag_fit"] == 0]
    nearest = sound.loc[(sound["r_chi_sq"] - 1).abs().nsmallest(max(count, len(sound) // 2)).index]
    return nearest.sample(min(count, len(nearest)), random_state=rng).sort_index()


def fill_gaps(flux: Floats, flux_error: Floats) -> tuple[Floats, Floats]:
    """Missing pixels take the other stars' mean, with no error."""
    usable = usable_pixels(flux, flux_error)
    count = usable.sum(axis=0)
    mean = np.where(count, np.where(usable, flux, 0).sum(axis=0) / np.maximum(count, 1), 1)
    return np.where(usable, flux, mean.astype(flux.dtype)), np.where(usable, flux_error, 0)


def continuum_operator() -> Floats:
    """The matrix that smooths a CCF with a Gaussian, leaving out its centre."""
    kernel = np.exp(-(((VELOCITIES_KMS[:, None] - VELOCITIES_KMS) / SMOOTHING_KMS) ** 2) / 2)
    kernel *= np.abs(VELOCITIES_KMS) > MASK_KMS
    return np.asarray(kernel / kernel.sum(axis=1, keepdims=True))


def mean_ccf(
    template: Template,
    wavelength: Floats,
    flux: Floats,
    flux_error: Floats,
    *,
    realisations: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """The mean of the stars' normalised CCFs, and its scatter when every pixel is redrawn.

    The spectra come from ``fill_gaps``. The CCF is linear in the flux, and so, for small noise, is
    its normalisation. The stars' noise therefore adds up to one spectrum of noise, and only
    that is drawn. Pixels are independent, as in the paper, which understates real RVS noise.
    """
    weights = template.weights(wavelength, VELOCITIES_KMS)
    smooth = continuum_operator()
    used = weights.any(axis=0)
    weights = weights[:, used]
    raw = (flux[:, used] @ weights.T.astype(flux.dtype)).astype(float)
    continuum = raw @ smooth.T
    normalised = (raw / continuum).mean(axis=0)
    level = continuum.mean(axis=1)
    shape = (level[:, None] / continuum).mean(axis=0)
    response = shape[:, None] * (weights - normalised[:, None] * (smooth @ weights))
    noise = np.sqrt(level**-2 @ flux_error[:, used] ** 2) / len(flux)
    draws = rng.standard_normal((realisations, len(noise))) @ (response * noise).T
    columns = {"velocity": VELOCITIES_KMS, "ccf": normalised, "e_ccf": draws.std(axis=0, ddof=1)}
    return pd.DataFrame({"species": template.species, **columns})
