"""How each abundance follows the reference, and where in the spectrum that comes from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Floats, Ints
from halotrace.cannon.calibrated.cleaning import Cleaned, fit_cleaner
from halotrace.cannon.calibrated.estimator import fit_estimator, fit_scaling
from halotrace.cannon.verdicts import INFERRED, MEASURED, PREDICTED
from halotrace.detection.trends import other_label_terms
from halotrace.labels import chemical_labels, describe_label
from halotrace.lines import instrument_sigma
from halotrace.parallel import map_threads

ZERO_SIGMA = 3.0
FOLDS = 4
MASK_SIGMA = 3.0
MIN_STARS_TO_MASK = 100
_LEAST_SIGNAL = 0.15
_COLUMNS = [
    "label", "verdict", "signal_from", "share_measured", "lines", "e_response",
    "slope", "e_slope", "slope_predicted", "e_slope_predicted", "slope_masked", "e_slope_masked",
    "rmse", "rmse_predicted", "rmse_masked", "rmse_other_labels",
]  # fmt: skip


def information_table(
    fitted: pd.DataFrame,
    reference: pd.DataFrame,
    names: Sequence[str],
    verdicts: pd.DataFrame,
    masked: dict[str, pd.DataFrame],
) -> pd.DataFrame:
    """A row per abundance and for the metallicity.

    ``fitted`` holds out-of-fold labels, ``verdicts`` is the model's table, and ``masked`` comes
    from ``refit_without_lines``. No slope decides the verdict on an abundance ratio, because
    anything that follows an element, such as a molecule, gives it a slope.
    """
    known: dict[str, Any] = {row["label"]: row for row in verdicts.to_dict("records")}
    rows = []
    for name in chemical_labels(names):
        versions = {"": fitted[name], "_predicted": fitted.get(f"predicted_{name}", fitted[name])}
        if name in masked:
            versions["_masked"] = masked[name][name]
        numbers = {}
        for suffix, values in versions.items():
            slope, error = response(values, reference, names, name)
            numbers[f"slope{suffix}"] = slope
            numbers[f"e_slope{suffix}"] = error
            numbers[f"rmse{suffix}"] = ((values - reference[name]) ** 2).mean() ** 0.5
        folds = fitted["fold"].to_numpy()
        numbers["rmse_other_labels"] = rmse_from_other_labels(reference, names, name, folds)
        has_slope = numbers["slope"] > ZERO_SIGMA * numbers["e_slope"]
        judged = known.get(name, {"verdict": MEASURED if has_slope else INFERRED})
        source = _signal_from(numbers, judged["verdict"])
        rows.append({"label": name, "signal_from": source, **judged, **numbers})
    return pd.DataFrame(rows, columns=_COLUMNS)


def _signal_from(numbers: dict[str, float], verdict: str) -> str:
    """Where the predicted value gets its slope or, if it has none, the measured value."""
    if verdict == INFERRED:
        return "nowhere"
    if not numbers["slope_predicted"] > ZERO_SIGMA * numbers["e_slope_predicted"]:
        return "nowhere" if verdict == PREDICTED else "the listed lines"
    if "slope_masked" not in numbers:
        return "not tested"
    is_halved = numbers["slope_masked"] < numbers["slope_predicted"] / 2
    return "the listed lines" if is_halved else "elsewhere"


def refit_without_lines(
    labels: pd.DataFrame,
    spectra: tuple[Floats, Floats, Floats],
    folds: Ints,
    lines: pd.DataFrame,
    resolution: float,
) -> dict[str, pd.DataFrame]:
    """For each element with listed lines, predicted labels from spectra that lack those lines.

    ``spectra`` are the training stars' wavelengths, flux and errors.
    """
    wavelength, flux, flux_error = spectra
    masks = {}
    for name in chemical_labels(labels.columns):
        mask = np.zeros(len(wavelength), dtype=bool)
        for centre in lines["wavelength"][lines["element"] == describe_label(name).element]:
            mask |= np.abs(wavelength - centre) < MASK_SIGMA * instrument_sigma(centre, resolution)
        if 0 < mask.mean() < 0.9:
            masks[name] = mask
    if not masks or len(labels) < MIN_STARS_TO_MASK:
        return {}
    cleaner = fit_cleaner(flux, flux_error)
    cleaned = cleaner.clean(flux, flux_error)
    fits = map_threads(
        lambda mask: refit_out_of_fold(labels, cleaned, cleaner.correlation, folds, mask),
        list(masks.values()),
    )
    return dict(zip(masks, fits, strict=True))


def refit_out_of_fold(
    labels: pd.DataFrame, cleaned: Cleaned, correlation: Floats, folds: Ints, masked: Bools
) -> pd.DataFrame:
    """Held-out predicted labels, without the ``masked`` pixels."""
    values = labels.to_numpy(dtype=float)
    spectra = cleaned.spectra[:, ~masked]
    scaling = fit_scaling(list(labels.columns), values)
    never_freed = np.full(values.shape[1], np.inf)
    usable = np.isfinite(cleaned.variance)
    points = np.full(values.shape, np.nan)
    for fold in range(FOLDS):
        held = usable & (folds % FOLDS == fold)
        kept = usable & ~held
        if not held.any():
            continue
        known = scaling.to_points(values[kept])
        variance = cleaned.variance[kept]
        estimator = fit_estimator(known, spectra[kept], variance, correlation, never_freed)
        features = estimator.compression.features(spectra[held])
        points[held] = np.mean(estimator.fit(features, cleaned.variance[held]), axis=0)
    return pd.DataFrame(scaling.to_labels(points)[0], labels.index, labels.columns)


def rmse_from_other_labels(
    reference: pd.DataFrame, names: Sequence[str], name: str, folds: Ints
) -> float:
    terms = other_label_terms(reference, names, name)
    values = reference[name].to_numpy(dtype=float)
    misses = []
    for fold in np.unique(folds):
        held = folds == fold
        coefficients = np.linalg.lstsq(terms[~held], values[~held])[0]
        misses.append(terms[held] @ coefficients - values[held])
    return float(np.sqrt(np.mean(np.concatenate(misses) ** 2)))


def response(
    inferred: "pd.Series[float]", reference: pd.DataFrame, names: Sequence[str], name: str
) -> tuple[float, float]:
    """The slope of an inferred label on its reference value at fixed other labels, and its error.

    Noise in the reference labels would flatten the slope, and let the other labels' trends leak
    into it. Their ``e_<label>``, where known, are therefore taken out of the normal equations.
    """
    reference = reference[inferred.notna()]
    values = inferred.dropna().to_numpy()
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
