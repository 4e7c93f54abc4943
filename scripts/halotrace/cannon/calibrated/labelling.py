"""Labelling spectra with the default estimator: predicted labels, then measured abundances."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Floats, Ids
from halotrace.cannon.abundances.model import AbundanceModel
from halotrace.cannon.calibrated.gaps import VERSIONS, GapFiller, has_large_gaps
from halotrace.cannon.calibrated.model import LEAST_MISFIT_LIMIT, CalibratedEstimator, Columns
from halotrace.parallel import blocks, map_threads

STARS_PER_BATCH = 256
DOUBTFUL_LIMIT = 0.4
"""The share of the usual misfit allowed to a star with large gaps, or at a range's edge."""


@dataclass(frozen=True, eq=False)
class Labeller:
    """A model saved by 0.2.0 has no ``abundances``, ``gaps`` or ``ranges``.

    A star gets ``flag_spectrum`` if a label lies beyond its range by more than its error.
    """

    estimator: CalibratedEstimator
    abundances: AbundanceModel | None
    gaps: GapFiller | None
    ranges: Mapping[str, Floats]
    realisations: int
    seed: int

    def label(self, flux: Floats, flux_error: Floats, ids: Ids) -> pd.DataFrame:
        """The columns of ``CalibratedModel.infer`` but the plain Cannon's and the distances."""
        size = max(1, min(STARS_PER_BATCH, 2560 // max(self.realisations, 1)))
        parts = map_threads(
            lambda rows: self._label_batch(flux[rows], flux_error[rows], ids[rows]),
            blocks(len(flux), size) or [slice(0)],
        )
        return pd.DataFrame({key: np.concatenate([p[key] for p in parts]) for key in parts[0]})

    def _label_batch(self, flux: Floats, flux_error: Floats, ids: Ids) -> Columns:
        cleaner = self.estimator.cleaner
        missing = cleaner.missing(flux, flux_error)
        columns = self._fit(flux, flux_error, ids, missing)
        if self.gaps is None:
            return columns
        lost = missing.sum(axis=1) / np.count_nonzero(cleaner.flux)
        for star in np.flatnonzero(has_large_gaps(lost) & ~np.isnan(columns["misfit"])):
            versions = self.gaps.versions(cleaner, flux[star], flux_error[star], missing[star])
            rows = np.full(VERSIONS, star)
            fits = self._fit(*versions, ids[rows], missing[rows], filled=True)
            for key, value in _combine(fits, lost[star]).items():
                columns[key][star] = value
        return columns

    def _fit(
        self, flux: Floats, flux_error: Floats, ids: Ids, missing: Bools, *, filled: bool = False
    ) -> Columns:
        cleaned = self.estimator.cleaner.clean(flux, flux_error)
        columns = self.estimator.fit(cleaned, ids, self.realisations, self.seed)
        limit = max(LEAST_MISFIT_LIMIT, DOUBTFUL_LIMIT * self.estimator.pixel_misfit_limit)
        fits_poorly = cleaned.misfit > limit
        if filled:
            # Filled pixels always fit, and a poor fit elsewhere means that they are wrong.
            columns["flag_spectrum"][fits_poorly] = 1
            for name in self.estimator.label_names:
                columns[f"e_{name}"] *= np.sqrt(np.fmax(cleaned.misfit, 1))
        for name, (low, high) in self.ranges.items():
            beyond = np.maximum(low - columns[name], columns[name] - high)
            columns["flag_spectrum"][beyond > np.where(fits_poorly, 0, columns[f"e_{name}"])] = 1
        ratios = self.estimator.ratio_names
        for name in ratios:
            columns[f"predicted_{name}"] = columns[name].copy()
            columns[f"e_predicted_{name}"] = columns[f"e_{name}"].copy()
        if self.abundances is None:
            for name in ratios:
                columns[f"response_{name}"] = np.full(len(flux), np.nan)
                columns[f"flag_{name}"] = np.ones(len(flux), dtype=np.int8)
            return columns

        failed = np.isnan(columns["misfit"])
        parameters = np.empty((len(flux), len(self.abundances.parameter_names)))
        for place, name in enumerate(self.abundances.parameter_names):
            parameters[:, place] = np.nan_to_num(columns[name])
        variance = np.where(failed, 1.0, cleaned.variance)
        found = self.abundances.measure(cleaned.spectra, variance, parameters, missing)
        flags = ~found.is_measured | (columns["flag_spectrum"][:, None] > 0)
        tables = {
            "": found.value,
            "e_": found.error,
            "e_noise_": found.noise,
            "response_": found.response,
            "trend_": found.trend,
        }
        for place, name in enumerate(ratios):
            for prefix, table in tables.items():
                columns[prefix + name] = np.where(failed, np.nan, table[:, place])
            columns[f"flag_{name}"] = flags[:, place].astype(np.int8)
        # The correlations are those of the predicted values, and say so.
        for pair in combinations(self.estimator.label_names, 2):
            first, second = (f"predicted_{name}" if name in ratios else name for name in pair)
            columns[f"corr_{first}_{second}"] = columns.pop(f"corr_{pair[0]}_{pair[1]}")
        return columns


def _combine(versions: Columns, lost: float) -> dict[str, Any]:
    """One star's values from those of its versions, whose scatter adds to its errors."""
    combined = {key: values.mean() for key, values in versions.items()}
    for key, values in versions.items():
        if key.startswith("flag_"):
            combined[key] = combined[key] >= 0.5
        elif f"e_{key}" in versions:
            # Each version has taken its filled pixels for data.
            within = np.mean(versions[f"e_{key}"] ** 2) / (1 - lost)
            combined[f"e_{key}"] = np.sqrt(within + values.var())
    return combined
