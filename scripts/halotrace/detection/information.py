"""Whether an abundance is measured from the spectra, or inferred from the other labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Floats, Ints
from halotrace.cannon.calibrated.cleaning import Cleaned, fit_cleaner
from halotrace.cannon.calibrated.estimator import fit_estimator, fit_scaling
from halotrace.detection.trends import other_label_terms
from halotrace.labels import chemical_labels, describe_label
from halotrace.lines import instrument_sigma
from halotrace.parallel import map_threads

MEASURED_SLOPE = 0.7
ZERO_SIGMA = 3.0
FOLDS = 4
MASK_SIGMA = 3.0
MIN_STARS_TO_MASK = 100
_LEAST_SIGNAL = 0.15
_COLUMNS = [
    *("label", "verdict", "signal_from", "slope", "e_slope", "slope_masked", "e_slope_masked"),
    *("rmse", "rmse_other_labels", "rmse_masked"),
]


def information_table(
    fitted: pd.DataFrame,
    reference: pd.DataFrame,
    names: Sequence[str],
    spectra: tuple[Floats, Floats, Floats],
    lines: pd.DataFrame,
    resolution: float,
) -> pd.DataFrame:
    """A row per abundance, from out-of-fold fits and the stars' wavelengths, flux and errors."""
    wavelength, *observed = spectra
    masks = {}
    for name in chemical_labels(names):
        masks[name] = np.zeros(len(wavelength), dtype=bool)
        for centre in lines["wavelength"][lines["element"] == describe_label(name).element]:
            masks[name] |= np.abs(wavelength - centre) < MASK_SIGMA * instrument_sigma(
                centre, resolution
            )
    listed = [name for name, mask in masks.items() if 0 < mask.mean() < 0.9]
    refits = {}
    if listed and len(reference) >= MIN_STARS_TO_MASK:
        cleaner = fit_cleaner(*observed)
        given = (
            reference[list(names)],
            cleaner.clean(*observed),
            cleaner.correlation,
            fitted["fold"].to_numpy(),
        )
        refits = dict(
            zip(
                listed,
                map_threads(lambda n: refit_out_of_fold(*given, masks[n]), listed),
                strict=True,
            )
        )
    rows = [assess_abundance(name, fitted, refits.get(name), reference, names) for name in masks]
    return pd.DataFrame(rows, columns=_COLUMNS)


def refit_out_of_fold(
    labels: pd.DataFrame, cleaned: Cleaned, correlation: Floats, folds: Ints, masked: Bools
) -> pd.DataFrame:
    """Held-out labels from the default estimator's two models, without the ``masked`` pixels."""
    values, spectra = labels.to_numpy(dtype=float), cleaned.spectra[:, ~masked]
    scaling, never = fit_scaling(list(labels.columns), values), np.full(values.shape[1], np.inf)
    points, usable = np.full(values.shape, np.nan), np.isfinite(cleaned.variance)
    for fold in range(FOLDS):
        held, kept = usable & (folds % FOLDS == fold), usable & (folds % FOLDS != fold)
        if not held.any():
            continue
        known = scaling.to_points(values[kept])
        estimator = fit_estimator(known, spectra[kept], cleaned.variance[kept], correlation, never)
        features = estimator.compression.features(spectra[held])
        points[held] = np.mean(estimator.fit(features, cleaned.variance[held]), axis=0)
    return pd.DataFrame(scaling.to_labels(points)[0], labels.index, labels.columns)


def rmse_from_other_labels(
    reference: pd.DataFrame, names: Sequence[str], name: str, folds: Ints
) -> float:
    terms, values = other_label_terms(reference, names, name), reference[name].to_numpy(dtype=float)
    misses = [
        terms[held] @ np.linalg.lstsq(terms[~held], values[~held])[0] - values[held]
        for held in (folds == fold for fold in np.unique(folds))
    ]
    return float(np.sqrt(np.mean(np.concatenate(misses) ** 2)))


def response(
    inferred: "pd.Series[float]", reference: pd.DataFrame, names: Sequence[str], name: str
) -> tuple[float, float]:
    """The slope of an inferred label on its reference value at fixed other labels, and its error.

    Noise in the reference labels would flatten the slope, and let the other labels' trends leak
    into it. Their ``e_<label>``, where known, are therefore taken out of the normal equations.
    """
    reference, values = reference[inferred.notna()], inferred.dropna().to_numpy()
    others = [other for other in names if other != name]
    terms = np.column_stack([other_label_terms(reference, names, name), reference[name]])
    errors = reference.reindex(columns=[f"e_{n}" for n in (*others, name)]).astype(float).fillna(0)
    noise = np.zeros_like(terms)
    noise[:, 1 : len(names)] = (errors.to_numpy()[:, :-1] / reference[others].std().to_numpy()) ** 2
    noise[:, -1] = errors.to_numpy()[:, -1] ** 2
    normal = terms.T @ terms
    # Errors that are overstated could explain all of some combination of labels.
    explained = np.linalg.eigvals(np.linalg.pinv(normal) * noise.sum(axis=0)).real.max()
    noise *= min(1, (1 - _LEAST_SIGNAL) / max(explained, 1e-9))
    inverse = np.linalg.pinv(normal - np.diag(noise.sum(axis=0)))
    slopes = inverse @ (values @ terms)
    scores = terms * (values - terms @ slopes)[:, None] + noise * slopes
    return float(slopes[-1]), float(np.linalg.norm(scores @ inverse[-1]))


def verdict(slope: float, error: float) -> str:
    if not slope > ZERO_SIGMA * error:
        return "inferred from other labels"
    return "measured" if slope >= MEASURED_SLOPE else "partly measured"


def assess_abundance(
    name: str,
    fitted: pd.DataFrame,
    masked: pd.DataFrame | None,
    reference: pd.DataFrame,
    names: Sequence[str],
) -> dict[str, object]:
    """One row of the information table. ``masked`` has the fits without the listed lines."""
    slope, error = response(fitted[name], reference, names, name)
    row = {"label": name, "slope": slope, "e_slope": error, "verdict": verdict(slope, error)}
    row["rmse"] = ((fitted[name] - reference[name]) ** 2).mean() ** 0.5
    row["rmse_other_labels"] = rmse_from_other_labels(
        reference, names, name, fitted["fold"].to_numpy()
    )
    left, left_error, rmse, source = np.nan, np.nan, np.nan, "not tested"
    if masked is not None:
        left, left_error = response(masked[name], reference, names, name)
        rmse = ((masked[name] - reference[name]) ** 2).mean() ** 0.5
        source = "the listed lines" if left < slope / 2 else "elsewhere"
    source = source if slope > ZERO_SIGMA * error else "nowhere"
    return row | {
        "rmse_masked": rmse,
        "slope_masked": left,
        "e_slope_masked": left_error,
        "signal_from": source,
    }
