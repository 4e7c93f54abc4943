"""The settings of other samples of stars, and of orbits."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, StrictFloat, model_validator

from halotrace.config.section import InputFile, NoneOrSeveral, Ranges, Section
from halotrace.errors import suggest

PotentialName = Literal["MWPotential2014", "McMillan17"]
SampleName = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]


class SampleSettings(Section):
    file: InputFile
    """The table of stars."""
    id: str | None = None
    """Its id column, if that has none of the usual names."""
    columns: dict[str, StrictFloat | str]
    """Our name for each column of numbers, and the table's name or one value for all stars."""
    text_columns: dict[str, str] = Field(default_factory=dict)
    """Our name and the table's for each column of text, such as `cluster`."""
    units: dict[str, str] = Field(default_factory=dict)
    """The unit of any of `columns` that is neither ours nor stated in the file."""
    cuts: Ranges = Field(default_factory=dict)
    """`column: [lower, upper]` for any of `columns`. A star must lie strictly between the two."""
    potential: PotentialName = "McMillan17"
    """The potential of this sample's orbits."""

    @model_validator(mode="after")
    def _require_cut_columns(self) -> Self:
        for name in self.cuts:
            if name not in self.columns:
                hint = suggest(name, [*self.columns])
                raise ValueError(f"there is a cut on '{name}', not a column. {hint}")
        return self


class Frame(Section):
    radius_kpc: PositiveFloat
    """The Sun's distance from the Galactic axis."""
    height_kpc: float
    """The Sun's height above the plane."""
    velocity_kms: tuple[float, float, float]
    """The Sun's whole velocity: inward, prograde and north."""


class Orbits(Section):
    potential: PotentialName
    """The potential for the stars that The Cannon labels."""
    frame: Frame | None
    """The Sun's `radius_kpc`, `height_kpc` and `velocity_kms` (inward, prograde, north), for all
    samples. Unset: each potential has its own."""
    engine: Literal["galpy", "agama"]
    """With `galpy`, galpy finds the actions and our own integrator follows the orbits. With
    `agama`, agama does both; it has to be installed by hand."""
    gyr: float = Field(gt=0, le=100)
    """How long orbits are followed (Gyr)."""
    distance: Literal["auto", "column", "bailer-jones", "geometric", "parallax"]
    """Where distances come from. `auto` takes the first that the table has of `column` (`distance`,
    in kpc), `bailer-jones` (photogeometric, or else `geometric`) and `parallax`."""
    parallax_zero_point: float = Field(ge=-1, le=1)
    """This is subtracted from parallaxes (mas) before they are inverted."""
    max_ruwe: PositiveFloat
    """`flag_ruwe` is set for a star with a higher RUWE."""
    max_distance_error: PositiveFloat
    """`flag_distance` is set for a star whose distance has a larger fractional error."""
    realisations: NoneOrSeveral
    """The number of Monte Carlo draws per star that give each `e_<column>`. Use 0, or at least 2.
    Each costs an orbit."""
    shards: int = Field(ge=1, le=100_000)
    """The number of orbit jobs for each sample. Without realisations, `apogee` and `gaia_eso`
    take one."""
