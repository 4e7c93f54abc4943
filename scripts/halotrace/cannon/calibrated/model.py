"""The trained default estimator, and the table that it gives."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ids
from halotrace.cannon.calibrated.calibration import Calibration
from halotrace.cannon.calibrated.cleaning import Cleaner
from halotrace.cannon.calibrated.estimator import Estimator
from halotrace.cannon.calibrated.scaling import Scaling
from halotrace.parallel import blocks, map_threads
from halotrace.random import stream

STARS_PER_BATCH = 256


@dataclass(frozen=True, eq=False)
class Refinement:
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
