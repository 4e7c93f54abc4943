"""Training: the maximum of equation 4 over each pixel's coefficients and scatter."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Floats, Ints
from halotrace.cannon.chi_square import require_tractable
from halotrace.cannon.flux_model import FluxModel, as_spectra
from halotrace.cannon.pixel_fit import PixelFitter
from halotrace.cannon.polynomial import (
    choose_powers,
    evaluate,
)
from halotrace.errors import ConfigError, DataError, suggest
from halotrace.parallel import blocks, map_threads

Windows = Mapping[str, Sequence[Sequence[float]]]
PIXELS_PER_BLOCK = 128


def fit_flux_model(
    labels: pd.DataFrame,
    flux: Floats,
    flux_error: Floats,
    *,
    order: int = 2,
    terms: Sequence[str] | None = None,
    windows: Windows | None = None,
    wavelength: Floats | None = None,
) -> FluxModel:
    """Fit every pixel. The arguments are those of ``halotrace.cannon.train``."""
    flux, flux_error = as_spectra(flux, flux_error)
    names = tuple(map(str, labels.columns))
    values = _label_values(labels, len(flux))
    powers = choose_powers(names, order, terms)
    require_tractable(powers, flux.shape[1])
    if len(values) < len(powers):
        raise DataError(
            f"The model has {len(powers)} terms but there are only {len(values)} training stars. "
            "Loosen the cuts, add stars, or use fewer labels or terms."
        )
    pivots, scales = values.mean(axis=0), values.std(axis=0)
    points = _scale(values, pivots, scales, names)
    _require_independent(evaluate(powers, points), powers, names)

    pixels = flux.shape[1]
    grid = np.full(pixels, np.nan) if wavelength is None else np.array(wavelength, dtype=float)
    if grid.shape != (pixels,):
        raise DataError(f"There are {grid.size} wavelengths for {pixels} pixels. Give one each.")
    allowed = _allowed_terms(powers, names, windows or {}, grid)
    fitter = PixelFitter(points, powers)
    fits = map_threads(
        lambda block: fitter.fit(flux[:, block], flux_error[:, block], allowed[block]),
        blocks(pixels, PIXELS_PER_BLOCK),
    )
    theta, scatter = (np.concatenate(parts) for parts in zip(*fits, strict=True))
    if not np.isfinite(scatter).any():
        raise DataError(
            f"No pixel has usable flux in enough stars to fit {len(powers)} terms. "
            "Check that flux is finite and that flux_error is positive, or add stars."
        )
    return FluxModel(names, powers, pivots, scales, theta.T.copy(), scatter, grid, values)


def _label_values(labels: pd.DataFrame, spectra: int) -> Floats:
    if len(labels) != spectra or labels.shape[1] == 0:
        raise DataError(
            f"There are {len(labels)} rows of {labels.shape[1]} labels for {spectra} spectra. "
            "Give one row of labels for each spectrum."
        )
    names = list(map(str, labels.columns))
    outputs = ["source_id", "r_chi_sq", "flag_fit", *names, *(f"e_{name}" for name in names)]
    if clashes := [name for name, count in Counter(outputs).items() if count > 1]:
        raise DataError(
            f"'{clashes[0]}' cannot be a label: the results have a column of that name. "
            "Train on the label columns alone, each once."
        )
    values = labels.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    for name, column in zip(names, values.T, strict=True):
        if missing := np.sum(~np.isfinite(column)):
            raise DataError(
                f"The label '{name}' is missing or not a number for {missing} training stars. "
                "Leave out those stars, or that label."
            )
    return np.ascontiguousarray(values)


def _scale(values: Floats, pivots: Floats, scales: Floats, names: Sequence[str]) -> Floats:
    for name, spread in zip(names, np.ptp(values, axis=0), strict=True):
        if spread == 0:
            raise DataError(f"Every training star has the same '{name}'. Drop that label.")
    return np.asarray((values - pivots) / scales)


def _require_independent(design: Floats, powers: Ints, names: Sequence[str]) -> None:
    unit = design / np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    eigenvalues, vectors = np.linalg.eigh(unit.T @ unit)
    if eigenvalues[0] < 1e-12:
        tied = powers[np.abs(vectors[:, 0]) > 1e-3].any(axis=0)
        raise DataError(
            f"The terms in {', '.join(np.array(names)[tied])} are not independent over the "
            "training stars. Drop a label that follows from others, or use fewer terms."
        )


def _allowed_terms(powers: Ints, names: Sequence[str], windows: Windows, grid: Floats) -> Bools:
    """(pixels, terms): a term is free only inside the windows of all of its labels."""
    allowed = np.ones((len(grid), len(powers)), dtype=bool)
    for name, ranges in windows.items():
        if name not in names:
            raise ConfigError(
                f"There is a window for '{name}', not a label. {suggest(name, names)}"
            )
        inside = np.zeros(len(grid), dtype=bool)
        for low, high in ranges:
            inside |= (grid >= low) & (grid <= high)
        if not inside.any():
            raise ConfigError(
                f"No pixel lies in the windows of '{name}'. Windows are in the spectra's "
                "wavelengths (vacuum Angstrom), so the spectra must come with them."
            )
        allowed[np.ix_(~inside, powers[:, names.index(name)] > 0)] = False
    return allowed
