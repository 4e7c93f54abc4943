"""The settings of The Cannon: its model, cross-validation, inference and flags."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    PositiveFloat,
    model_validator,
)

from halotrace.config.section import InputFile, NoneOrSeveral, Section


class Cannon(Section):
    estimator: Literal["calibrated", "plain"]
    """`plain` is the paper's Cannon with the errors of equation 9, which are far too small."""
    labels: Annotated[list[str], Field(min_length=1)] | None
    """The labels to fit. Unset: the paper's eleven from GALAH, or all in another table."""
    order: int = Field(ge=1, le=6)
    """The plain Cannon holds every monomial up to this order."""
    terms: list[str] | None
    """Monomials for the plain Cannon to use in place of `cannon.order`, such as `Teff^2*logg`.
    The constant is always included."""
    windows: dict[str, list[tuple[float, float]]]
    """For any label, the ranges of wavelength (vacuum Angstrom) in which it may act."""
    line_list: InputFile | None
    """A table of `element` and `wavelength` (vacuum Angstrom) of the lines to which abundances are
    tied. Unset: the built-in list for spectra of the RVS band, and otherwise the lines that
    clearly follow each label."""
    responses: dict[str, InputFile]
    """For any element, a table of `wavelength` (vacuum Angstrom) and `response`: the change in a
    synthetic spectrum when that element alone is raised. It replaces the element's lines."""

    @model_validator(mode="after")
    def _require_plain_for_windows(self) -> Self:
        if self.windows and self.estimator != "plain":
            raise ValueError("only the plain Cannon keeps to windows. Set estimator to 'plain'.")
        return self


class Validation(Section):
    folds: int = Field(ge=2, le=100)
    """The number of folds in the cross-validation."""


class InferenceSettings(Section):
    realisations: NoneOrSeveral
    """Noise realisations per star (equation 8): 0, or at least 2."""
    shards: int = Field(ge=1, le=100_000)
    """The number of inference jobs, each on one core. A job never spans two stores of
    `inputs.files_per_job` files, so there may be more."""


class Flags(Section):
    threshold: PositiveFloat
    """Over L labels, a star is flagged from a distance of this times sqrt(L) (equation 7)."""
    neighbours: int = Field(ge=1, le=1000)
    """The number of nearest training stars over which equation 7's distance is averaged."""
