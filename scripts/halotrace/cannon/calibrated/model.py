"""Predicted labels with calibrated errors: their training in inner folds, and their columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from halotrace.arrays import Floats, Ids, Ints
from halotrace.cannon.calibrated.calibration import USUAL_SHARE, Calibration, HeldOut, calibrate
from halotrace.cannon.calibrated.cleaning import Cleaned, Cleaner
from halotrace.cannon.calibrated.estimator import (
    Estimate,
    Estimator,
    Scaling,
    fit_estimator,
    fit_scaling,
)
from halotrace.labels import NEUTRON_CAPTURE, describe_label
from halotrace.parallel import map_threads
from halotrace.random import stream

NOISE_LEVELS = (1.5, 4.0, 12.0)
"""Held-out stars are degraded to these multiples of the noisier training stars' variance."""
LEAST_MISFIT_LIMIT = 1.3

Columns = dict[str, np.typing.NDArray[Any]]


@dataclass(frozen=True, eq=False)
class CalibratedEstimator:
    """The estimator of lowest RMSE, whose prior is each label's trend with the others."""

    label_names: tuple[str, ...]
    cleaner: Cleaner
    scaling: Scaling
    estimator: Estimator
    calibration: Calibration
    pixel_misfit_limit: float

    @property
    def ratio_names(self) -> list[str]:
        return [self.label_names[place] for place in np.flatnonzero(self.scaling.is_ratio)]

    def fit(self, cleaned: Cleaned, ids: Ids, realisations: int, seed: int) -> Columns:
        """Each label with its errors, the misfit, the flags, and the errors' correlations."""
        variance = np.nan_to_num(cleaned.variance, nan=1.0)
        features = self.estimator.compression.features(cleaned.spectra)
        estimate = self.estimator.estimate(features, variance)
        points = self.calibration.points(estimate.points, estimate.linear)
        points[np.isnan(cleaned.variance)] = np.nan
        labels, slopes = self.scaling.to_labels(points)
        failed = np.isnan(labels).any(axis=1)
        covariance = self.calibration.covariance(estimate, points, variance)
        error = np.sqrt(np.einsum("sll->sl", covariance))
        if realisations:
            noise = self._realise(features, variance, ids, realisations, seed)
        else:
            noise = np.sqrt(np.einsum("sll->sl", estimate.noise))

        columns: Columns = {}
        tables = {"": labels, "e_": np.fmax(error, noise) * slopes, "e_noise_": noise * slopes}
        for prefix, table in tables.items():
            table[failed] = np.nan
            for name, values in zip(self.label_names, table.T, strict=True):
                columns[prefix + name] = values
        columns["misfit"] = np.where(failed, np.nan, estimate.misfit)

        usual = estimate.misfit < self.calibration.misfit_limit(variance)
        usual &= cleaned.misfit < self.pixel_misfit_limit
        usual &= self.calibration.domain.holds(points)
        columns["flag_spectrum"] = (failed | ~usual).astype(np.int8)
        # At three sigma beyond the threshold, an excess of one dex is seldom missed.
        significance = self.scaling.one_dex(points) * estimate.sensitivity
        noticed = significance > self.estimator.release_sigma + 3
        for name, values in zip(self.ratio_names, noticed.T[self.scaling.is_ratio], strict=True):
            columns[f"flag_prior_{name}"] = (~values).astype(np.int8)

        correlation = (covariance / error[:, None] / error[:, :, None]).astype(np.float32)
        correlation[failed] = np.nan
        for (row, first), (column, second) in combinations(enumerate(self.label_names), 2):
            columns[f"corr_{first}_{second}"] = correlation[:, row, column]
        return columns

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
    cleaner: Cleaner,
    cleaned: Cleaned,
    folds: Ints,
    *,
    seed: int,
) -> tuple[CalibratedEstimator, Floats, Floats]:
    """The estimator, its labels for the training stars, and each label's out-of-fold RMSE.

    ``labels`` must be finite, ``errors`` zero where they are not known, and every star usable.
    """
    spectra, variance, pixel_misfit = cleaned
    scaling = fit_scaling(names, labels)
    points = scaling.to_points(labels)
    sigma = np.array([_release_sigma(name) for name in names])

    def fit_without(fold: int) -> Estimator:
        kept = folds != fold
        return fit_estimator(
            points[kept], spectra[kept], variance[kept], cleaner.correlation, sigma
        )

    # The last leaves out no star.
    *estimators, final = map_threads(fit_without, range(folds.max() + 2))
    runs = _held_out_runs(estimators, cleaned, folds, seed)
    calibration = calibrate(runs, scaling, labels, errors, np.isinf(sigma))
    # The components hold some of the training stars' own noise. That is no reason to flag them.
    own = final.estimate(final.compression.features(spectra), variance)
    excess = np.nanquantile(own.misfit / calibration.misfit_limit(variance), USUAL_SHARE)
    calibration = replace(calibration, misfit_limits=calibration.misfit_limits * max(excess, 1))
    limit = max(LEAST_MISFIT_LIMIT, 1.1 * float(np.quantile(pixel_misfit, USUAL_SHARE)))

    def labels_of(estimate: Estimate) -> Floats:
        return scaling.to_labels(calibration.points(estimate.points, estimate.linear))[0]

    rmse = np.sqrt(np.nanmean((labels_of(runs[0].estimate) - labels) ** 2, axis=0))
    estimator = CalibratedEstimator(tuple(names), cleaner, scaling, final, calibration, limit)
    return estimator, labels_of(own), rmse


def _held_out_runs(
    estimators: Sequence[Estimator], cleaned: Cleaned, folds: Ints, seed: int
) -> list[HeldOut]:
    """Every star's estimate by the model of the other folds: as observed, then with more noise."""
    spectra, variance, _ = cleaned
    noisier = np.quantile(variance, 0.9)
    levels = [variance, *(np.maximum(variance, factor * noisier) for factor in NOISE_LEVELS)]

    def estimate_fold(fold: int) -> list[Estimate]:
        held = folds == fold
        estimator = estimators[fold]
        features = estimator.compression.features(spectra[held])
        noise = stream(seed, "added_noise", fold).standard_normal(features.shape)
        noise = noise @ np.linalg.cholesky(estimator.compression.noise).T
        return [
            estimator.estimate(
                features + np.sqrt(level - variance)[held, None] * noise, level[held]
            )
            for level in levels
        ]

    by_fold = map_threads(estimate_fold, range(len(estimators)))
    order = np.argsort(np.argsort(folds, kind="stable"))
    runs = []
    for place, level in enumerate(levels):
        fields = zip(*(estimates[place] for estimates in by_fold), strict=True)
        runs.append(HeldOut(Estimate(*(np.concatenate(parts)[order] for parts in fields)), level))
    return runs


def _release_sigma(name: str) -> float:
    """Stars rich in neutron-capture elements are about one in a hundred, and others far rarer."""
    label = describe_label(name)
    if label.shapes_all_lines:
        # A star whose parameters defy the prior is not rare but foreign, and gets a flag.
        return np.inf
    return 2.6 if label.element in NEUTRON_CAPTURE else 4.5
