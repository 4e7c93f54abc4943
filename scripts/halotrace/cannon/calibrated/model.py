"""The default estimator: its training in inner folds, and the table that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ids
from halotrace.cannon.calibrated.calibration import USUAL_SHARE, Calibration, HeldOut, calibrate
from halotrace.cannon.calibrated.cleaning import Cleaner, fit_cleaner
from halotrace.cannon.calibrated.estimator import (
    Estimate,
    Estimator,
    Scaling,
    fit_estimator,
    fit_scaling,
)
from halotrace.errors import DataError
from halotrace.labels import NEUTRON_CAPTURE, describe_label
from halotrace.parallel import blocks, map_threads
from halotrace.random import stream

STARS_PER_BATCH = 256

FOLDS = 5
MIN_STARS = 40
NOISE_LEVELS = (1.5, 4.0, 12.0)
"""Held-out stars are degraded to these multiples of the noisier training stars' variance."""


@dataclass(frozen=True, eq=False)
class CalibratedEstimator:
    """Everything that the default estimator has beyond the plain Cannon."""

    label_names: tuple[str, ...]
    cleaner: Cleaner
    scaling: Scaling
    estimator: Estimator
    calibration: Calibration
    pixel_misfit_limit: float

    def infer(
        self, flux: Floats, flux_error: Floats, ids: Ids, realisations: int, seed: int
    ) -> pd.DataFrame:
        """The columns of ``CalibratedModel.infer`` that are not the plain Cannon's."""
        size = max(1, min(STARS_PER_BATCH, 2560 // max(realisations, 1)))
        parts = map_threads(
            lambda rows: self._fit(flux[rows], flux_error[rows], ids[rows], realisations, seed),
            blocks(len(flux), size) or [slice(0)],
        )
        numbers, correlations, flags = map(np.concatenate, zip(*parts, strict=True))
        names = self.label_names
        ratios = np.array(names)[self.scaling.is_ratio]
        return pd.concat(
            [
                pd.DataFrame(
                    numbers,
                    columns=[*(p + n for p in ("", "e_", "e_noise_") for n in names), "misfit"],
                ),
                pd.DataFrame(
                    flags, columns=["flag_spectrum", *(f"flag_prior_{n}" for n in ratios)]
                ),
                pd.DataFrame(
                    correlations, columns=[f"corr_{a}_{b}" for a, b in combinations(names, 2)]
                ),
            ],
            axis=1,
        )

    def _fit(
        self, flux: Floats, flux_error: Floats, ids: Ids, realisations: int, seed: int
    ) -> tuple[Floats, ...]:
        spectra, variance, pixel_misfit = self.cleaner.clean(flux, flux_error)
        unusable, variance = np.isnan(variance), np.nan_to_num(variance, nan=1.0)
        features = self.estimator.compression.features(spectra)
        estimate = self.estimator.estimate(features, variance)
        points = self.calibration.points(estimate.points, estimate.linear)
        points[unusable] = np.nan
        labels, slopes = self.scaling.to_labels(points)
        covariance = self.calibration.covariance(estimate, points, variance)
        error, noise = (np.sqrt(np.einsum("sll->sl", c)) for c in (covariance, estimate.noise))
        first, second = np.triu_indices(error.shape[1], 1)
        correlations = covariance[:, first, second] / error[:, first] / error[:, second]
        if realisations:
            noise = self._realise(features, variance, ids, realisations, seed)
        numbers = np.column_stack(
            [labels, np.fmax(error, noise) * slopes, noise * slopes, estimate.misfit]
        )
        failed = np.isnan(labels).any(axis=1)
        numbers[failed] = correlations[failed] = np.nan

        usual = (estimate.misfit < self.calibration.misfit_limit(variance)) & (
            pixel_misfit < self.pixel_misfit_limit
        )
        usual &= self.calibration.domain.holds(points)
        # At three sigma beyond the threshold, an excess of one dex is seldom missed.
        measured = (
            self.scaling.one_dex(points) * estimate.sensitivity > self.estimator.release_sigma + 3
        )
        flags = ~np.column_stack([usual & ~failed, measured[:, self.scaling.is_ratio]])
        return numbers, correlations.astype(np.float32), flags.astype(np.int8)

    def _realise(
        self, features: Floats, variance: Floats, ids: Ids, count: int, seed: int
    ) -> Floats:
        """The scatter of refits with correlated noise added, which is drawn for the features."""
        draws = np.empty((len(ids), count, features.shape[1]))
        for star, out in zip(ids, draws, strict=True):
            stream(seed, "correlated_realisations", star).standard_normal(out=out)
        root = np.linalg.cholesky(self.estimator.compression.noise)
        noisy = features[:, None] + np.sqrt(variance)[:, None, None] * (draws @ root.T)
        fits = self.estimator.fit(noisy.reshape(-1, features.shape[1]), np.repeat(variance, count))
        points = self.calibration.points(*fits).reshape(len(ids), count, len(self.label_names))
        return np.asarray(points.std(axis=1, ddof=1))


def fit_refinement(
    names: Sequence[str],
    labels: Floats,
    errors: Floats,
    flux: Floats,
    flux_error: Floats,
    *,
    seed: int,
) -> CalibratedEstimator:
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
    return CalibratedEstimator(tuple(names), cleaner, scaling, final, calibration, limit)


def _release_sigma(name: str) -> float:
    """Stars rich in neutron-capture elements are about one in a hundred, and others far rarer."""
    label = describe_label(name)
    if label.shapes_all_lines:
        # A star whose parameters defy the prior is not rare but foreign, and gets a flag.
        return np.inf
    return 2.6 if label.element in NEUTRON_CAPTURE else 4.5
