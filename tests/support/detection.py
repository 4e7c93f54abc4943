"""Templates from the default config, and the paper's CCF done the slow way."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from halotrace.detection.ccf import SMOOTHING_KMS
from halotrace.lines import RVS_WAVELENGTH
from halotrace.surveys.line_lists import load_templates
from tests.support.survey import BUILT_IN, DEFAULTS

VELOCITIES = np.arange(-50.0, 51)


def templates(**settings):
    return load_templates(BUILT_IN, DEFAULTS["detection"] | settings, RVS_WAVELENGTH)


def redraw_every_pixel(chosen, flux, error, realisations):
    """Each template's mean CCF and its scatter."""
    weights = np.vstack([t.weights(RVS_WAVELENGTH, VELOCITIES) for t in chosen]).astype(flux.dtype)
    outside = (np.abs(VELOCITIES) > 10) * 1.0
    smooth = gaussian_filter1d(np.diag(outside), SMOOTHING_KMS, mode="constant", truncate=6)
    smooth /= smooth.sum(axis=0)

    def mean(spectra):
        ccfs = (spectra @ weights.T).reshape(-1, 101).astype(float)
        return (ccfs / (ccfs @ smooth)).reshape(len(spectra), -1, 101).mean(axis=0)

    rng = np.random.default_rng(1)
    draws = [
        mean(flux + error * rng.standard_normal(flux.shape, flux.dtype))
        for _ in range(realisations)
    ]
    return mean(flux), np.std(draws, axis=0, ddof=1)
