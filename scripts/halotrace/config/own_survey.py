"""The settings that adapt another survey's spectra and tables, or another Gaia release."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from halotrace.config.section import Section
from halotrace.tables.formats import MAX_PIXELS

Release = Annotated[str, Field(pattern=r"^dr\d$")]


class Preparation(Section):
    grid: (
        Annotated[list[tuple[PositiveFloat, PositiveFloat, PositiveFloat]], Field(min_length=1)]
        | None
    )
    """The first wavelength, last wavelength and step (vacuum Angstrom, at rest) of each stretch
    to resample onto. Unset: the spectra are used as they are."""
    medium: Literal["vacuum", "air"]
    """What the files' wavelengths are measured in."""
    velocity: str | None
    """The header keyword of the radial velocity (km/s) to remove, or `astrometry` for that table's
    `radial_velocity`. Unset: the spectra are at rest."""
    continuum: PositiveFloat | None
    """The Gaussian sigma (Angstrom) of the continuum to divide by. Unset: already normalised."""
    relative_error: float | None = Field(gt=0, le=1)
    """For FITS files without errors, the error as a share of the median flux."""
    id_keyword: str | None
    """The header keyword of the id. Unset: a usual one such as `OBJECT`, or the file's name."""

    @model_validator(mode="after")
    def _require_a_sound_grid(self) -> Self:
        if self.grid is None:
            if self.medium == "air" or self.velocity or self.continuum:
                raise ValueError("spectra are prepared only if grid is set. Set it.")
            return self
        ends = [end for first, last, _ in self.grid for end in (first, last)]
        pixels = [(last - first) / step for first, last, step in self.grid]
        if any(a >= b for a, b in pairwise(ends)) or min(pixels) < 10:
            raise ValueError(
                "each stretch of grid needs 10 pixels, and must follow the one before."
            )
        if sum(pixels) > MAX_PIXELS:
            raise ValueError(f"grid has {sum(pixels):.0f} pixels, and the limit is {MAX_PIXELS}.")
        return self


class Mapping(Section):
    id: str | None
    """The id column, if it has none of the usual names; `row` pairs rows with spectra in order."""
    columns: dict[str, str]
    """Our name and the table's, for any column whose name differs."""
    units: dict[str, str]
    """The unit of any column, under our name, if neither ours nor stated in the file."""
    match_arcsec: float | None = Field(gt=0, le=60)
    """Join by position (`ra`, `dec`) within this radius, rather than by id."""
    match_years: float = Field(ge=-200, le=200)
    """The epoch of the spectra's positions less the table's, which its proper motions bridge."""


class Tables(Section):
    reference: Mapping
    astrometry: Mapping


class Gaia(Section):
    release: Release
    """Replaces `{release}` under `archives`, and names the catalogue's id column."""
    epoch: float = Field(ge=2000, le=2100)
    """The year of its positions."""
    band: tuple[PositiveFloat, PositiveFloat] | None
    """The first and last wavelength (Angstrom) of spectra whose files give none and that do not
    have DR3's 2401 pixels."""
    ids: dict[Literal["reference", "parent", "members", "streams"], Release | Literal["apogee"]]
    """For any of these tables, the kind of its ids if not the release's: `dr2`, `dr3`, `apogee`."""
    neighbourhoods: dict[Release, str]
    """A local copy of the neighbourhood table for any earlier release. Unset: it is queried."""
