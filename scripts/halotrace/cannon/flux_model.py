"""The trained model of equations 1 and 2: a polynomial and a scatter for every pixel."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ints
from halotrace.cannon.polynomial import evaluate
from halotrace.errors import DataError


@dataclass(frozen=True, eq=False)
class FluxModel:
    """Flux is ``theta`` times the monomials ``powers`` of ``(labels - pivots) / scales``.

    ``theta`` is (terms, pixels). ``scatter`` is infinite at a pixel that too few training stars
    cover, which then has no weight. ``wavelength`` is NaN if it is not known.
    ``training_labels`` is (stars, labels).
    """

    label_names: tuple[str, ...]
    powers: Ints
    pivots: Floats
    scales: Floats
    theta: Floats
    scatter: Floats
    wavelength: Floats
    training_labels: Floats

    def predict(self, labels: pd.DataFrame) -> Floats:
        """Model spectra, (stars, pixels), for a table with a column for every label."""
        values = labels[list(self.label_names)].to_numpy(dtype=float)
        return evaluate(self.powers, self.scaled(values)) @ self.theta

    def scaled(self, labels: Floats) -> Floats:
        """Labels in the polynomial's own units."""
        return np.asarray((labels - self.pivots) / self.scales)


def as_spectra(flux: Floats, flux_error: Floats) -> tuple[Floats, Floats]:
    """Both as (stars, pixels) arrays of one native float type; masked cells become NaN."""
    dtype = np.float32 if np.asarray(flux).dtype == np.float32 else np.float64
    flux, flux_error = (
        np.atleast_2d(np.ma.filled(np.ma.asarray(values, dtype=dtype, order="K"), np.nan))
        for values in (flux, flux_error)
    )
    if flux.ndim != 2 or flux.shape != flux_error.shape:
        raise DataError(
            f"flux has shape {flux.shape} and flux_error {flux_error.shape}. "
            "Give both as stars x pixels."
        )
    return flux, flux_error
