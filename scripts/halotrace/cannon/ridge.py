"""Ridge regression from pixels to labels: the baseline that any Cannon should beat."""

from typing import Any

import numpy as np

from halotrace.arrays import Floats, Ints
from halotrace.pixels import usable_pixels


def ridge_out_of_fold(labels: Floats, flux: Floats, flux_error: Floats, folds: Ints) -> Floats:
    """Each star's labels as predicted by the other folds. Missing pixels take the mean flux.

    Each label's penalty is chosen by leave-one-out error over all stars, which slightly favours
    this baseline. One decomposition then gives every fold's exact refit.
    """
    masked: Any = np.ma.array(flux, mask=~usable_pixels(flux, flux_error), dtype=float)
    pixels = (masked - masked.mean(axis=0)).filled(0)
    wide = pixels.shape[1] > len(pixels)
    power, vectors = np.linalg.eigh(pixels @ pixels.T if wide else pixels.T @ pixels)
    power, vectors = power[power > 1e-12 * power[-1]], vectors[:, power > 1e-12 * power[-1]]
    basis = vectors if wide else pixels @ vectors / np.sqrt(power)
    basis = np.column_stack([np.full(len(basis), len(basis) ** -0.5), basis])
    penalties = power.mean() * np.logspace(-4, 4, 33)
    kept = np.column_stack([np.ones(len(penalties)), power / (power + penalties[:, None])])
    leverage = basis**2 @ kept.T
    predicted = np.empty_like(labels)
    for column, values in enumerate(labels.T):
        residuals = values[:, None] - basis @ (kept * (values @ basis)).T
        best = np.argmin(np.mean((residuals / (1 - leverage)) ** 2, axis=0))
        for rows in (folds == fold for fold in np.unique(folds)):
            own = np.eye(rows.sum()) - basis[rows] * kept[best] @ basis[rows].T
            predicted[rows, column] = values[rows] - np.linalg.solve(own, residuals[rows, best])
    return predicted
