"""The settings of the mock survey."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from halotrace.config.section import Section

Depth = Annotated[float, Field(ge=0, le=0.2)]


class LineDepths(Section):
    Zr: Depth
    """Depth of the strongest Zr line in the paper's template star at [X/Fe] = 0; 0 for no lines."""
    Ce: Depth
    """The same for Ce."""
    Nd: Depth
    """The same for Nd."""


class Mock(Section):
    seed: NonNegativeInt
    """Seed of the mock's stars and noise."""
    stars: int = Field(ge=100, le=20_000_000)
    """The number of spectra."""
    reference_stars: int = Field(ge=1)
    """How many of them have GALAH labels, before any cut."""
    line_depths: LineDepths
    halo_stars: int = Field(ge=1000, le=1_000_000)
    """The field stars of the halo that APOGEE and Gaia-ESO see, before any cut."""
