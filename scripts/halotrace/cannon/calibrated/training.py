"""Training the default estimator, and calibrating it in inner folds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from halotrace.arrays import Floats
from halotrace.cannon.calibrated.calibration import USUAL_SHARE, HeldOut, calibrate
from halotrace.cannon.calibrated.cleaning import fit_cleaner
from halotrace.cannon.calibrated.estimator import Estimate, Estimator, fit_estimator
from halotrace.cannon.calibrated.model import Refinement
from halotrace.cannon.calibrated.scaling import fit_scaling
from halotrace.errors import DataError
from halotrace.labels import NEUTRON_CAPTURE, describe_label
from halotrace.parallel import map_threads
from halotrace.random import stream

FOLDS = 5
MIN_STARS = 40
NOISE_LEVELS = (1.5, 4.0, 12.0)
"""Held-out stars are degraded to these multiples of the noisier training stars' variance."""


def fit_refinement(
    names: Sequence[str],
    labels: Floats,
    errors: Floats,
    flux: Floats,
    flux_error: Floats,
    *,
    seed: int,
) -> Refinement:
    """``labels`` must be finite, and ``errors`` zero where they are not known."""
    cleaner = fit_cleaner(flux, flux_error)
    spectra, variance, pixel_misfit = cleaner.clean(flux, flux_error)
    usable = np.isfinite(variance)
    if usable.sum() < (needed := max(MIN_STARS, 5 * len(names))):
        raise DataError(
            f"Calibrated errors need {needed} usable training spectra, and there are "
            f"{usable.sum()}. Add stars, or set cannon.estimator to 'plain'."
        )
    labels, errors, spectra, variance = (a[usable] for a in (labels, errors, spectra, variance))
    scaling = fit_scaling(names, labels)
    points = scaling.to_points(labels)
    sigma = np.array([_release_sigma(name) for name in names])
    folds = stream(seed, "inner_folds").permutation(len(labels)) % FOLDS
    levels = [
        variance,
        *(np.maximum(variance, k * np.quantile(variance, 0.9)) for k in NOISE_LEVELS),
    ]

    def fit_without(fold: int) -> Estimator:
        kept = folds != fold
        return fit_estimator(
            points[kept], spectra[kept], variance[kept], cleaner.correlation, sigma
        )

    def estimate_fold(fold: int) -> list[Estimate]:
        held, estimator = folds == fold, estimators[fold]
        features = estimator.compression.features(spectra[held])
        noise = stream(seed, "added_noise", fold).standard_normal(features.shape)
        noise = noise @ np.linalg.cholesky(estimator.compression.noise).T
        return [
            estimator.estimate(
                features + np.sqrt(level - variance)[held, None] * noise, level[held]
            )
            for level in levels
        ]

    # The last leaves out no star.
    estimators = map_threads(fit_without, range(FOLDS + 1))
    order = np.argsort(np.argsort(folds, kind="stable"))
    runs = [
        HeldOut(
            Estimate(*(np.concatenate(part)[order] for part in zip(*by_fold, strict=True))), level
        )
        for by_fold, level in zip(
            zip(*map_threads(estimate_fold, range(FOLDS)), strict=True), levels, strict=True
        )
    ]
    final = estimators[-1]
    calibration = calibrate(runs, scaling, labels, errors, np.isinf(sigma))
    # The components hold some of the training stars' own noise. That is no reason to flag them.
    own = final.estimate(final.compression.features(spectra), variance).misfit
    excess = np.nanquantile(own / calibration.misfit_limit(variance), USUAL_SHARE)
    calibration = replace(calibration, misfit_limits=calibration.misfit_limits * max(excess, 1))
    limit = max(1.3, 1.1 * float(np.quantile(pixel_misfit[usable], 0.99)))
    return Refinement(tuple(names), cleaner, scaling, final, calibration, limit)


def _release_sigma(name: str) -> float:
    """Stars rich in neutron-capture elements are about one in a hundred, and others far rarer."""
    label = describe_label(name)
    if label.shapes_all_lines:
        # A star whose parameters defy the prior is not rare but foreign, and gets a flag.
        return np.inf
    return 2.6 if label.element in NEUTRON_CAPTURE else 4.5
