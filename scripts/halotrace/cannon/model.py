"""The Python API: train a model, then infer labels with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ids, flatten, unflatten
from halotrace.cannon.calibrated.model import CalibratedEstimator, fit_refinement
from halotrace.cannon.flux_model import FluxModel, as_spectra
from halotrace.cannon.inference import Inference
from halotrace.cannon.training import Windows, fit_flux_model


class CannonModel(FluxModel):
    """A trained model that can label spectra."""

    def infer(
        self,
        flux: Floats,
        flux_error: Floats,
        realisations: int = 0,
        *,
        seed: int = 0,
        source_id: Ids | None = None,
    ) -> pd.DataFrame:
        """Labels by equation 5, one row for each row of ``flux``.

        The columns are each label; ``e_int_<label>``, from the fit's covariance;
        ``e_obs_<label>``, the scatter over noise realisations (equation 8; NaN without any);
        ``e_<label>``, the two in quadrature (equation 9); ``r_chi_sq``; and ``flag_fit``, which
        is 1, beside empty labels, for a spectrum that cannot be fitted.

        A star's noise depends on ``seed`` and its ``source_id`` (by default, its row number).
        """
        return self._inference.infer(
            flux, flux_error, realisations=realisations, seed=seed, source_id=source_id
        )

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self)


@dataclass(frozen=True, eq=False)
class CalibratedModel(CannonModel):
    """The default estimator. ``predict`` and the coefficients are those of its plain Cannon."""

    refinement: CalibratedEstimator

    def infer(
        self,
        flux: Floats,
        flux_error: Floats,
        realisations: int = 0,
        *,
        seed: int = 0,
        source_id: Ids | None = None,
    ) -> pd.DataFrame:
        """Each label and its calibrated error ``e_<label>``, one row for each row of ``flux``.

        ``e_noise_<label>`` is the propagated noise, from realisations if there are any, and
        ``corr_<a>_<b>`` the correlation of two labels' errors. ``flag_spectrum`` marks a spectrum
        unlike the training set's, and ``flag_prior_<label>`` an abundance that this spectrum
        cannot tell from its trend with the other labels. The plain Cannon's columns follow, with
        its labels as ``plain_<label>`` and equation 9 as ``e_plain_<label>``.
        """
        plain = super().infer(flux, flux_error, realisations, seed=seed, source_id=source_id)
        ids = np.arange(len(plain)) if source_id is None else np.asarray(source_id)
        refined = self.refinement.infer(*as_spectra(flux, flux_error), ids, realisations, seed)
        plain.loc[refined[self.label_names[0]].isna(), "flag_fit"] = 1
        renamed = {p + name: f"{p}plain_{name}" for name in self.label_names for p in ("", "e_")}
        return pd.concat([refined, plain.rename(columns=renamed)], axis=1)


def train(
    labels: pd.DataFrame,
    flux: Floats,
    flux_error: Floats,
    *,
    order: int = 2,
    terms: Sequence[str] | None = None,
    windows: Windows | None = None,
    wavelength: Floats | None = None,
) -> CannonModel:
    """Fit equation 4. ``labels`` has a column per label; the spectra are (stars, pixels).

    A pixel has no weight where its flux is not finite or its error is not positive and finite.
    The model holds every monomial up to ``order``, or else the constant and ``terms``, such as
    ``["Teff", "Teff^2", "Teff*logg"]``, in labels measured from their training means.
    ``windows`` confines a label, and every term that it is in, to ranges of ``wavelength``.
    """
    model = fit_flux_model(
        labels, flux, flux_error, order=order, terms=terms, windows=windows, wavelength=wavelength
    )
    return unflatten(CannonModel, flatten(model))


def train_calibrated(
    labels: pd.DataFrame,
    flux: Floats,
    flux_error: Floats,
    *,
    seed: int = 0,
    order: int = 2,
    terms: Sequence[str] | None = None,
    wavelength: Floats | None = None,
) -> CalibratedModel:
    """Train the default estimator, and calibrate its errors in folds drawn with ``seed``.

    Columns of ``labels`` named ``e_<label>`` are the reference labels' own errors. With them,
    the calibrated errors are about the truth; without, about what the reference would say.
    The other arguments are as in ``train``, and shape only the plain Cannon inside the model.
    """
    names = label_columns(labels)
    plain = train(labels[names], flux, flux_error, order=order, terms=terms, wavelength=wavelength)
    errors = labels.reindex(columns=[f"e_{name}" for name in names]).astype(float)
    known = errors.where(np.isfinite(errors) & (errors >= 0))
    refinement = fit_refinement(
        plain.label_names,
        plain.training_labels,
        known.fillna(known.median()).fillna(0).to_numpy(),
        *as_spectra(flux, flux_error),
        seed=seed,
    )
    return CalibratedModel(
        **{f.name: getattr(plain, f.name) for f in fields(plain)}, refinement=refinement
    )


def train_estimator(
    labels: pd.DataFrame,
    flux: Floats,
    flux_error: Floats,
    *,
    estimator: str,
    windows: Windows,
    seed: int,
    **options: Any,
) -> CannonModel:
    """The model that the config's ``cannon`` section asks for."""
    if estimator == "plain":
        return train(labels[label_columns(labels)], flux, flux_error, windows=windows, **options)
    return train_calibrated(labels, flux, flux_error, seed=seed, **options)


def label_columns(labels: pd.DataFrame) -> list[str]:
    """The columns that are not another's error."""
    errors = {f"e_{name}" for name in labels.columns}
    return [name for name in labels.columns if name not in errors]


def model_from_arrays(arrays: Mapping[str, Any]) -> CannonModel:
    """Either kind of model, from ``halotrace.arrays.flatten``."""
    calibrated = any(name.startswith("refinement.") for name in arrays)
    return unflatten(CalibratedModel if calibrated else CannonModel, arrays)
