"""The Python API: train a model, then infer labels with it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ids, flatten, unflatten
from halotrace.cannon.abundances.model import AbundanceModel
from halotrace.cannon.calibrated.gaps import GapFiller
from halotrace.cannon.calibrated.labelling import Labeller
from halotrace.cannon.calibrated.model import CalibratedEstimator
from halotrace.cannon.calibrated.training import fit_default_estimator
from halotrace.cannon.flags import NEIGHBOURS, THRESHOLD, flag_labels, scales_from_spread
from halotrace.cannon.flux_model import FluxModel, as_spectra
from halotrace.cannon.inference import Inference
from halotrace.cannon.inputs import clean_lines, clean_spectra, clean_training_set
from halotrace.cannon.training import Windows, fit_flux_model
from halotrace.cannon.verdicts import verdict_table
from halotrace.labels import find_label, label_columns

EDGE_SHARE = 0.004
"""The share of the training stars that lie beyond each limit of the trusted temperatures."""

log = logging.getLogger("halotrace")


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
        """Labels by equation 5 of the Cannon paper.

        Parameters
        ----------
        flux, flux_error
            Spectra on the training spectra's wavelengths, as (stars, pixels).
        realisations
            The number of times that each star's noise is redrawn: 0, or at least 2.
        seed, source_id
            A star's redrawn noise depends on the seed and on its id, by default its row number.

        Returns
        -------
        pandas.DataFrame
            A row per spectrum. The columns are each label; ``e_int_<label>``, from the fit's
            covariance; ``e_obs_<label>``, the scatter over the realisations (equation 8; NaN
            without any); ``e_<label>``, the two in quadrature (equation 9); ``r_chi_sq``; and
            ``flag_fit``, which is 1, beside empty labels, for a spectrum that cannot be fitted.
        """
        flux, flux_error, ids = clean_spectra(flux, flux_error, source_id)
        return self._inference.infer(
            flux, flux_error, realisations=realisations, seed=seed, source_id=ids
        )

    def verdicts(self) -> pd.DataFrame:
        """Whether each abundance is measured from its own lines.

        Returns
        -------
        pandas.DataFrame
            A row per abundance ratio: ``label``, ``verdict``, ``share_measured`` (of the training
            stars), ``lines`` (the number in use), and ``e_response``, the relative uncertainty
            of the abundance's scale.
        """
        return verdict_table(self.label_names, None)

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self)


@dataclass(frozen=True, eq=False)
class CalibratedModel(CannonModel):
    """The default estimator. ``predict`` and the coefficients are those of its plain Cannon.

    ``flag_scales`` are the units of equation 7's distance, for each label. A model saved by 0.2.0
    has no ``gaps`` and no ``abundances``.
    """

    refinement: CalibratedEstimator
    flag_scales: Floats
    gaps: GapFiller | None
    abundances: AbundanceModel | None

    def infer(
        self,
        flux: Floats,
        flux_error: Floats,
        realisations: int = 0,
        *,
        seed: int = 0,
        source_id: Ids | None = None,
    ) -> pd.DataFrame:
        """Labels with calibrated errors, and the flags of the workflow's default settings.

        Parameters
        ----------
        flux, flux_error
            Normalised spectra on the training spectra's wavelengths, as (stars, pixels).
        realisations
            The number of times that each star's noise is redrawn: 0, or at least 2.
        seed, source_id
            A star's redrawn noise depends on the seed and on its id, by default its row number.

        Returns
        -------
        pandas.DataFrame
            A row per spectrum, with each label, ``e_<label>``, ``flag_spectrum`` and
            ``flag_cannon``. An abundance is measured from its element's lines. It comes with
            ``response_<label>``, how far it moves per dex of true change; ``flag_<label>``, which
            is 1 if it is not measured in this spectrum; and ``predicted_<label>``, which has a
            lower RMSE but is pulled towards the trend with the other labels. The plain Cannon's
            columns follow, with its labels as ``plain_<label>``. docs/cannon.md lists them all.
        """
        flux, flux_error, ids = clean_spectra(flux, flux_error, source_id)
        plain = self._inference.infer(
            flux, flux_error, realisations=realisations, seed=seed, source_id=ids
        )
        labeller = Labeller(
            self.refinement, self.abundances, self.gaps, self._ranges(), realisations, seed
        )
        ours = labeller.label(flux, flux_error, ids)
        plain.loc[ours[self.label_names[0]].isna(), "flag_fit"] = 1
        renamed = {p + name: f"{p}plain_{name}" for name in self.label_names for p in ("", "e_")}
        return self.with_flags(pd.concat([ours, plain.rename(columns=renamed)], axis=1))

    def _ranges(self) -> dict[str, Floats]:
        """The prior holds a star that is too hot or too cool at the edge of the training set."""
        name = find_label(self.label_names, "Teff")
        if name is None or self.gaps is None:
            return {}
        temperatures = self.training_labels[:, self.label_names.index(name)]
        return {name: np.quantile(temperatures, [EDGE_SHARE, 1 - EDGE_SHARE])}

    def with_flags(
        self, fits: pd.DataFrame, *, threshold: float = THRESHOLD, neighbours: int = NEIGHBOURS
    ) -> pd.DataFrame:
        """A table from ``infer``, with the flags of equation 7 for these settings."""
        names = list(self.label_names)
        training = pd.DataFrame(self.training_labels, columns=names)
        scales = pd.Series(self.flag_scales, names)
        if self.gaps is None:
            # As 0.2.0 did it, but that its abundances are all flagged, being predicted.
            flags = flag_labels(fits, training, scales, threshold=threshold, neighbours=neighbours)
            flags = flags.drop(columns=[f"flag_{name}" for name in self.refinement.ratio_names])
        else:
            # An unusual abundance is what is sought, and no reason to distrust a star.
            scales = scales.drop(self.refinement.ratio_names)
            own = fits[[*scales.index, "flag_fit", "flag_spectrum"]]
            flags = flag_labels(own, training, scales, threshold=threshold, neighbours=neighbours)
        return pd.concat([fits.drop(columns=list(flags), errors="ignore"), flags], axis=1)

    def verdicts(self) -> pd.DataFrame:
        return verdict_table(self.label_names, self.abundances)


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
    """Train the plain Cannon, by equation 4 of the Cannon paper.

    Parameters
    ----------
    labels
        A table with a row per spectrum and a column per label. A star that lacks a label is left
        out. Ids, positions, flags and errors are not taken as labels.
    flux, flux_error
        The spectra, as (stars, pixels). A pixel has no weight where its flux is not finite or its
        error is not positive and finite.
    order
        The model holds every monomial of the labels up to this order.
    terms
        Monomials to use instead, such as ``["Teff", "Teff^2", "Teff*logg"]``, in labels measured
        from their training means. The constant is always included.
    windows
        For any label, the ranges of wavelength to which it and all its terms are confined.
    wavelength
        That of each pixel, in vacuum Angstrom.

    Returns
    -------
    CannonModel
    """
    labels, flux, flux_error, wavelength = clean_training_set(labels, flux, flux_error, wavelength)
    return fit_plain(
        labels, flux, flux_error, order=order, terms=terms, windows=windows, wavelength=wavelength
    )


def train_calibrated(
    labels: pd.DataFrame,
    flux: Floats,
    flux_error: Floats,
    *,
    wavelength: Floats | None = None,
    lines: pd.DataFrame | None = None,
    responses: Mapping[str, Floats] | None = None,
    seed: int = 0,
    order: int = 2,
    terms: Sequence[str] | None = None,
) -> CalibratedModel:
    """Train the default estimator, which measures abundances and calibrates its errors.

    Parameters
    ----------
    labels
        As in ``train``. Columns named ``e_<label>`` are the reference labels' own errors. With
        them, the errors of the stellar parameters are about the truth; without, they are about
        what the reference would say. Those of measured abundances are about the truth either way.
    flux, flux_error
        Normalised spectra, as (stars, pixels).
    wavelength
        That of each pixel, in vacuum Angstrom. A line list needs it.
    lines
        A table of ``element`` and ``wavelength`` (vacuum Angstrom), which may be incomplete or
        partly wrong. Without one, each element gets the lines that clearly follow its label.
    responses
        For any element, the change in a synthetic spectrum's flux, at each pixel, when that
        element alone is raised. Its shape takes the place of the element's listed lines.
    seed
        Draws the inner folds in which the errors are calibrated.
    order, terms
        As in ``train``. They shape only the plain Cannon inside the model.

    Returns
    -------
    CalibratedModel
        Its ``verdicts()`` says which abundances it can measure.
    """
    labels, flux, flux_error, wavelength = clean_training_set(labels, flux, flux_error, wavelength)
    model = fit_calibrated(
        labels,
        flux,
        flux_error,
        lines=None if lines is None else clean_lines(lines),
        responses=responses,
        seed=seed,
        order=order,
        terms=terms,
        wavelength=wavelength,
    )
    verdicts = model.verdicts()
    unmeasured = verdicts["label"][verdicts["share_measured"] == 0]
    if len(unmeasured):
        log.warning("These spectra do not measure %s.", ", ".join(unmeasured))
    return model


def fit_plain(
    labels: pd.DataFrame, flux: Floats, flux_error: Floats, **options: Any
) -> CannonModel:
    """``train`` on inputs that are clean."""
    model = fit_flux_model(labels[label_columns(labels.columns)], flux, flux_error, **options)
    return unflatten(CannonModel, flatten(model))


def fit_calibrated(
    labels: pd.DataFrame,
    flux: Floats,
    flux_error: Floats,
    *,
    lines: pd.DataFrame | None,
    responses: Mapping[str, Floats] | None,
    seed: int,
    **options: Any,
) -> CalibratedModel:
    """``train_calibrated`` on inputs that are clean. ``options`` go to the plain Cannon."""
    plain = fit_plain(labels, flux, flux_error, **options)
    errors = labels.reindex(columns=[f"e_{name}" for name in plain.label_names]).astype(float)
    known = errors.where(np.isfinite(errors) & (errors >= 0))
    parts = fit_default_estimator(
        plain,
        known.fillna(known.median()).fillna(0).to_numpy(),
        *as_spectra(flux, flux_error),
        lines=lines,
        responses=responses or {},
        seed=seed,
    )
    inherited = {field.name: getattr(plain, field.name) for field in fields(plain)}
    return CalibratedModel(**inherited, **parts._asdict())


def train_estimator(
    labels: pd.DataFrame,
    flux: Floats,
    flux_error: Floats,
    *,
    estimator: str,
    windows: Windows,
    seed: int,
    lines: pd.DataFrame | None = None,
    responses: Mapping[str, Floats] | None = None,
    **options: Any,
) -> CannonModel:
    """The model that the config's ``cannon`` section asks for."""
    if estimator == "plain":
        return fit_plain(labels, flux, flux_error, windows=windows, **options)
    return fit_calibrated(
        labels, flux, flux_error, lines=lines, responses=responses, seed=seed, **options
    )


def model_from_arrays(
    arrays: Mapping[str, Any], flag_scales: Mapping[str, float] | None = None
) -> CannonModel:
    """Either kind of model, from ``halotrace.arrays.flatten``.

    ``flag_scales`` are those in the metadata of a file, which is where 0.2.0 kept them.
    """
    if not any(name.startswith("refinement.") for name in arrays):
        return unflatten(CannonModel, arrays)
    if "flag_scales" not in arrays:
        names = arrays["label_names"].tolist()
        training = pd.DataFrame(arrays["training_labels"], columns=names)
        scales = flag_scales or scales_from_spread(training)
        arrays = {**arrays, "flag_scales": np.array([scales[name] for name in names])}
    return unflatten(CalibratedModel, arrays)
