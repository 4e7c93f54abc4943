"""The settings of the search for an element's lines."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from halotrace.config.section import InputFile, Section
from halotrace.errors import MAX_REALISATIONS

Element = Annotated[str, Field(pattern=r"^[A-Z][a-z]?$")]


class TemplateStar(Section):
    teff: float = Field(ge=3000, le=8000)
    """Teff (K) of the star for which line strengths are worked out."""
    logg: float = Field(ge=-1, le=6)
    """The log g (dex) of the star for which line strengths are worked out."""
    fe_h: float = Field(ge=-5, le=1)
    """The [Fe/H] (dex) of the star for which line strengths are worked out."""


class Detection(Section):
    elements: list[Element]
    """The elements to look for; each needs a label. Empty leaves this stage out."""
    line_list: InputFile | None
    """A line list in MOOG's format, for the templates in place of the Cannon paper's Table 7."""
    synthetic: dict[Element, InputFile]
    """For any element, a table of `wavelength` (Angstrom) and normalised `flux`, which is
    used as its template."""
    medium: Literal["air", "vacuum"]
    """Whether `detection.line_list` and `detection.synthetic` give air or vacuum wavelengths."""
    star: TemplateStar
    resolution: PositiveFloat
    """The spectra's resolving power."""
    stars: int = Field(ge=1, le=20_000)
    """The number of spectra in the mean CCF."""
    realisations: int = Field(ge=2, le=MAX_REALISATIONS)
    """The number of noise realisations of the mean CCF."""
    pairs: dict[Element, tuple[int | str, int | str]]
    """For any element, the ids of the two stars whose spectra are drawn side by side. Unset: a
    matched pair of training stars."""
