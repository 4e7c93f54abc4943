"""The Python API: train a model, then infer labels with it."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from halotrace.arrays import Floats, Ids
from halotrace.cannon.flux_model import FluxModel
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
    return CannonModel.from_arrays(model.to_arrays())
