"""Training: the maximum of equation 4 over each pixel's coefficients and scatter.

The coefficients and the scatter are improved in turn. A pixel's normal matrix holds only
the distinct products of two terms, so one matrix product builds a whole block's. It is
factorised again only when the scatter has moved; otherwise the old factor serves as a
preconditioner, which leads to the same optimum.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Floats, Ints
from halotrace.cannon.chi_square import require_tractable
from halotrace.cannon.flux_model import FluxModel, as_spectra
from halotrace.cannon.polynomial import choose_powers, evaluate, products
from halotrace.compiled import compiled
from halotrace.errors import ConfigError, DataError, suggest
from halotrace.parallel import blocks, map_threads

MAX_ROUNDS = 200
TOLERANCE = 1e-6
"""The gain in log-likelihood, per round, at which a pixel is done."""
STALE = 0.25
"""The relative change of a weight at which the normal matrix is rebuilt."""

Windows = Mapping[str, Sequence[Sequence[float]]]
PIXELS_PER_BLOCK = 128


class PixelFitter:
    """Fits any pixels of the training stars whose scaled labels are ``points``."""

    def __init__(self, points: Floats, powers: Ints) -> None:
        monomials, self.pairs = products(powers)
        self.moments = evaluate(monomials, points)
        self.design = np.ascontiguousarray(self.moments[:, : len(powers)])
        self.least_squares = np.linalg.solve(self.design.T @ self.design, self.design.T).T

    def fit(self, flux: Floats, flux_error: Floats, allowed: Bools) -> tuple[Floats, Floats]:
        """Coefficients (pixels, terms) and scatter; a pixel that cannot be fitted gets 0, inf."""
        flux, variance = _mask(flux, flux_error)
        stars, terms = self.design.shape
        # A pixel that barely has as many stars as terms would extrapolate wildly.
        enough = max(terms, min(2 * terms, stars // 2))
        usable = np.isfinite(variance).sum(axis=1) >= enough
        theta = _tame(flux, variance) @ self.least_squares * allowed
        scatter2 = np.zeros(len(flux))
        factors = np.empty((len(flux), terms, terms))
        factored_at = np.full(len(flux), np.inf)
        least_variance = variance.min(axis=1)

        active = np.flatnonzero(usable)
        for _ in range(MAX_ROUNDS):
            residual = flux[active] - theta[active] @ self.design.T
            _weigh_residuals(residual, variance, scatter2, active)
            moved = np.abs(scatter2 - factored_at) > STALE * (scatter2 + least_variance)
            stale = active[moved[active]]
            sums = (1 / (variance[stale] + scatter2[stale, None])) @ self.moments
            usable[stale] = _factorise(sums, self.pairs, allowed, factors, stale)
            factored_at[stale] = scatter2[stale]
            gradient = residual @ self.design * allowed[active]
            gain = _step(factors, gradient, theta, active)
            active = active[(gain > TOLERANCE) & usable[active]]
            if not active.size:
                break
        return np.where(usable[:, None], theta, 0.0), np.where(usable, np.sqrt(scatter2), np.inf)


def _mask(flux: Floats, flux_error: Floats) -> tuple[Floats, Floats]:
    """Flux and variance as (pixels, stars), with 0 and inf where a pixel has no weight."""
    flux, error = (np.array(values.T, dtype=float, order="C") for values in (flux, flux_error))
    missing = ~(np.isfinite(flux) & (error > 0) & (error < 1e30))
    flux[missing] = 0.0
    error[missing] = np.inf
    return flux, error**2


def _tame(flux: Floats, variance: Floats) -> Floats:
    """Flux for the unweighted first guess, with the mean in place of poorly measured values."""
    typical = np.quantile(variance[:, :: 1 + variance.shape[1] // 64], 0.3, axis=1, method="lower")
    sound = variance < 1000 * typical[:, None]
    mean = np.sum(flux, axis=1, where=sound) / np.maximum(sound.sum(axis=1), 1)
    return np.where(sound, flux, mean[:, None])


@compiled
def _weigh_residuals(residual: Floats, variance: Floats, scatter2: Floats, pixels: Ints) -> None:
    """Move each pixel's scatter to its best value (Fisher scoring), then weight its residuals."""
    for row, pixel in enumerate(pixels):
        values = residual[row]
        noise = variance[pixel]
        s2 = scatter2[pixel]
        for _ in range(50):
            score = information = 0.0
            for star in range(len(values)):
                weight = 1.0 / (noise[star] + s2)
                score += (weight * values[star]) ** 2 - weight
                information += weight * weight
            updated = max(s2 + score / information, 0.0)
            settled = (updated - s2) ** 2 * information < 1e-8
            s2 = updated
            if settled:
                break
        scatter2[pixel] = s2
        for star in range(len(values)):
            values[star] /= noise[star] + s2


@compiled
def _factorise(sums: Floats, pairs: Ints, allowed: Bools, factors: Floats, pixels: Ints) -> Bools:
    """Cholesky factors of the normal matrices; False where one is singular."""
    regular = np.ones(len(pixels), dtype=np.bool_)
    for row, pixel in enumerate(pixels):
        lower = factors[pixel]
        free = allowed[pixel]
        for i in range(len(pairs)):
            for j in range(i + 1):
                entry = sums[row, pairs[i, j]] if free[i] and free[j] else 1.0 * (i == j)
                value = entry
                for k in range(j):
                    value -= lower[i, k] * lower[j, k]
                if j < i:
                    lower[i, j] = value / lower[j, j]
                else:
                    regular[row] &= value > 1e-13 * entry
                    lower[i, i] = np.sqrt(value)
    return regular


@compiled
def _step(factors: Floats, gradient: Floats, theta: Floats, pixels: Ints) -> Floats:
    """Take each pixel's Newton step, and return the log-likelihood that it should gain."""
    gain = np.zeros(len(pixels))
    for row, pixel in enumerate(pixels):
        lower = factors[pixel]
        step = gradient[row]
        for i in range(len(step)):
            for k in range(i):
                step[i] -= lower[i, k] * step[k]
            step[i] /= lower[i, i]
            gain[row] += step[i] ** 2 / 2
        for i in range(len(step) - 1, -1, -1):
            step[i] /= lower[i, i]
            for k in range(i):
                step[k] -= lower[i, k] * step[i]
            theta[pixel, i] += step[i]
    return gain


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
    pivots = values.mean(axis=0)
    scales = values.std(axis=0)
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
    clashes = [name for name, count in Counter(outputs).items() if count > 1]
    if clashes:
        raise DataError(
            f"'{clashes[0]}' cannot be a label: the results have a column of that name. "
            "Train on the label columns alone, each once."
        )
    values = labels.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    for name, column in zip(names, values.T, strict=True):
        missing = np.sum(~np.isfinite(column))
        if missing:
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
