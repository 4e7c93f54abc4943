"""Training all the parts of the default estimator."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.cannon.abundances.line_list import lines_in_pixels, responses_by_column
from halotrace.cannon.abundances.model import AbundanceModel
from halotrace.cannon.abundances.residuals import TrainingStars
from halotrace.cannon.abundances.training import fit_abundances
from halotrace.cannon.calibrated.cleaning import Cleaned, fit_cleaner
from halotrace.cannon.calibrated.estimator import fit_scaling
from halotrace.cannon.calibrated.gaps import GapFiller, fit_gap_filler
from halotrace.cannon.calibrated.model import CalibratedEstimator, fit_refinement
from halotrace.cannon.flags import scales_from_spread
from halotrace.cannon.flux_model import FluxModel
from halotrace.errors import DataError
from halotrace.parallel import ordered_sums
from halotrace.random import stream

FOLDS = 5
MIN_STARS = 40


class DefaultEstimator(NamedTuple):
    """The fields that ``CalibratedModel`` has beyond the plain Cannon's."""

    refinement: CalibratedEstimator
    flag_scales: Floats
    gaps: GapFiller
    abundances: AbundanceModel | None


def fit_default_estimator(
    plain: FluxModel,
    errors: Floats,
    flux: Floats,
    flux_error: Floats,
    *,
    lines: pd.DataFrame | None,
    responses: Mapping[str, Floats],
    seed: int,
) -> DefaultEstimator:
    """From the plain Cannon's training stars. Their ``errors`` are zero where not known."""
    names = np.array(plain.label_names)
    is_ratio = fit_scaling(plain.label_names, plain.training_labels).is_ratio
    ratio_names = names[is_ratio].tolist()
    listed = None if lines is None else lines_in_pixels(lines, ratio_names, plain.wavelength)
    synthetic = responses_by_column(responses, ratio_names, flux.shape[1])

    cleaner = fit_cleaner(flux, flux_error)
    cleaned = cleaner.clean(flux, flux_error)
    usable = np.isfinite(cleaned.variance)
    needed = max(MIN_STARS, 5 * len(names))
    if usable.sum() < needed:
        raise DataError(
            f"Calibrated errors need {needed} usable training spectra, and there are "
            f"{usable.sum()}. Add stars, or set cannon.estimator to 'plain'."
        )
    cleaned = Cleaned(*(values[usable] for values in cleaned))
    labels = plain.training_labels[usable]
    errors = errors[usable]
    folds = stream(seed, "inner_folds").permutation(len(labels)) % FOLDS
    refinement, fitted, rmse = fit_refinement(
        plain.label_names, labels, errors, cleaner, cleaned, folds, seed=seed
    )

    # With very precise labels, a distance in units of their RMSE would flag every star.
    flag_scales = rmse.copy()
    if not is_ratio.all():
        spread = scales_from_spread(pd.DataFrame(labels[:, ~is_ratio]))
        flag_scales[~is_ratio] = np.maximum(rmse[~is_ratio], list(spread.values()))

    abundances = None
    if ratio_names:
        ok = np.isfinite(fitted).all(axis=1)
        stars = TrainingStars(
            spectra=cleaned.spectra[ok],
            variance=cleaned.variance[ok],
            parameters=fitted[ok][:, ~is_ratio],
            abundances=labels[ok][:, is_ratio],
            errors=errors[ok][:, is_ratio],
            folds=folds[ok],
        )
        # Lines are kept or dropped at thresholds, so no bit may depend on the number of cores.
        with ordered_sums():
            abundances = fit_abundances(
                ratio_names, names[~is_ratio].tolist(), stars, cleaner, listed, synthetic
            )
    return DefaultEstimator(refinement, flag_scales, fit_gap_filler(cleaned), abundances)
