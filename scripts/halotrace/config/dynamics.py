"""The settings of other samples, of orbits and of GSE membership."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, StrictFloat, model_validator

from halotrace.config.section import NoneOrSeveral, Section
from halotrace.errors import suggest

PotentialName = Literal["MWPotential2014", "McMillan17"]
SampleName = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]
Ranges = dict[str, tuple[float | None, float | None]]


class Sample(Section):
    file: str
    """The table of stars."""
    id: str | None = None
    """Its id column, if that has none of the usual names."""
    columns: dict[str, StrictFloat | str]
    """Our name for each column of numbers, and the table's name or one value for all stars."""
    text_columns: dict[str, str] = Field(default_factory=dict)
    """The same for columns of text, such as `cluster`."""
    units: dict[str, str] = Field(default_factory=dict)
    """The unit of any of `columns` that is neither ours nor stated in the file."""
    cuts: Ranges = Field(default_factory=dict)
    """For any of `columns`, the lower and upper limit, themselves excluded."""
    potential: PotentialName = "McMillan17"
    """The potential of this sample's orbits."""

    @model_validator(mode="after")
    def _require_cut_columns(self) -> Self:
        for name in self.cuts.keys() - self.columns.keys():
            raise ValueError(
                f"there is a cut on '{name}', not a column. {suggest(name, [*self.columns])}"
            )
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
    """`radius_kpc`, `height_kpc` and `velocity_kms` (inward, prograde, north) of the Sun, in place
    of each potential's own."""
    engine: Literal["galpy", "agama"]
    """What finds actions and integrates. agama has to be installed by hand."""
    gyr: float = Field(gt=0, le=100)
    """How long orbits are followed (Gyr)."""
    distance: Literal["auto", "column", "bailer-jones", "geometric", "parallax"]
    """`auto` takes the first that the table has of `column` (`distance`, kpc), `bailer-jones`
    (photogeometric, else `geometric`) and `parallax`."""
    parallax_zero_point: float = Field(ge=-1, le=1)
    """Subtracted from parallaxes (mas) before they are inverted."""
    max_ruwe: PositiveFloat
    """`flag_ruwe` is set above this."""
    max_distance_error: PositiveFloat
    """`flag_distance` is set above this fractional error."""
    realisations: NoneOrSeveral
    """Monte Carlo draws per star for `e_<column>`: 0, or at least 2. Each costs an orbit."""
    shards: int = Field(ge=1, le=100_000)
    """The number of orbit jobs for each sample. Without realisations, `apogee` and `gaia_eso`
    take one."""


class Box(Section):
    max_lz: PositiveFloat
    """The kinematic box holds stars up to this absolute Lz (kpc km/s)."""
    sqrt_jr: tuple[float, float]
    """Its range in the root of Jr (kpc km/s)."""


class Sampler(Section):
    chains: int = Field(ge=1, le=64)
    """NUTS chains."""
    warmup: int = Field(ge=10, le=1_000_000)
    """Discarded steps per chain."""
    draws: int = Field(ge=10, le=1_000_000)
    """Kept steps per chain."""


class Gse(Section):
    sample: SampleName | None
    """The stars to classify: `cannon`, a key of `samples`, or null to leave this stage out."""
    features: list[str] | None
    """The [X/Fe] labels to use, as [X/H], besides [Fe/H]. Unset: all of them."""
    members: str | None
    """A table or list of the ids of reference members."""
    members_where: dict[str, str]
    """Or a text column of the sample, and the value that marks members in it."""
    apogee: str | None
    """Or APOGEE's allStar, or any list of ids: members are the stars of the box that are in it."""
    box_members: int = Field(ge=10)
    """Or else this many random stars of the box, but at most half of them."""
    box: Box
    comparison_stars: int = Field(ge=10)
    """The size of the random comparison sample, but at most half of the other stars."""
    coefficients: Literal["fit", "published"]
    """`published` applies the paper's Table 2."""
    sampler: Sampler
    probability: Literal["corrected", "published"]
    """Whether `Prob_GSE_corrected` or the paper's `Prob_GSE` chooses the candidates."""
    threshold: float = Field(gt=0, lt=1)
    """Candidates have a higher probability."""
    max_fe_h: float = Field(ge=-1.5, le=1)
    """The purity assumes that no GSE star has a higher [Fe/H] (dex)."""
    ratio_elements: list[str] = Field(max_length=8)
    """The ratios of all pairs of these are compared. Elements that are not features are skipped."""
    highlighted_ratios: list[Annotated[str, Field(pattern=r"^\w+/\w+$")]] = Field(max_length=8)
    """The ratios of Figures 7 and 8. If the stars have none, the three that separate best."""
    catalogues: dict[str, str]
    """Names and files of other GSE samples, for Table 3 and Figure 9."""

    @model_validator(mode="after")
    def _require_one_origin(self) -> Self:
        if sum(map(bool, (self.members, self.members_where, self.apogee))) > 1:
            raise ValueError("set only one of members, members_where and apogee.")
        return self
