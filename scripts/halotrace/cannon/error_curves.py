"""Label errors against signal-to-noise ratio (the paper's appendix C)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from halotrace.arrays import Floats

BINS = 25
STARS_PER_BIN = 5


def error_curve(snr: Floats, a: float, b: float, c: float) -> Floats:
    """A exp(-B snr) + C."""
    return np.asarray(a * np.exp(-b * snr) + c)


def fit_error_curves(stars: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """``A``, ``B``, ``C`` and ``r_squared`` for each label, from ``snr`` and ``e_<label>``.

    The curve is fitted to the medians in bins of equal population, and R squared is measured on
    those medians. With fewer than four bins there is no fit, and the row is NaN.
    """
    fitted = stars[["snr", *(f"e_{name}" for name in names)]].dropna()
    bins = min(BINS, len(fitted) // STARS_PER_BIN, fitted["snr"].nunique())
    rows = np.full((len(names), 4), np.nan)
    if bins >= 4:
        medians = fitted.groupby(pd.qcut(fitted["snr"].rank(method="first"), bins)).median()
        snr = medians["snr"].to_numpy(dtype=float)
        rows[:] = [_fit_curve(snr, medians[f"e_{name}"].to_numpy()) for name in names]
    table = pd.DataFrame(rows, columns=["A", "B", "C", "r_squared"])
    table.insert(0, "label", list(names))
    return table


def _fit_curve(snr: Floats, error: Floats) -> list[float]:
    snr_unit = np.median(np.abs(snr))
    error_unit = np.median(error)
    x = snr / snr_unit
    y = error / error_unit
    start = np.array([np.ptp(y) + 0.01, 1.0, y.min()])

    def misfit(parameters: Floats) -> Floats:
        return np.asarray(error_curve(x, *parameters) - y)

    fit = least_squares(misfit, start, bounds=(0, np.inf), loss="soft_l1", f_scale=0.05)
    a, b, c = fit.x
    return [a * error_unit, b / snr_unit, c * error_unit, 1 - np.mean(fit.fun**2) / np.var(y)]
