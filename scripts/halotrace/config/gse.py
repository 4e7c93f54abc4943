"""The settings of GSE membership."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    PositiveFloat,
    model_validator,
)

from halotrace.config.orbits import SampleName
from halotrace.config.section import InputFile, Section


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
    members: InputFile | None
    """A table or list of the ids of reference members."""
    members_where: dict[str, str]
    """Or a text column of the sample, and the value that marks members in it."""
    apogee: InputFile | None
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
    catalogues: dict[str, InputFile]
    """Names and files of other GSE samples, for Table 3 and Figure 9."""

    @model_validator(mode="after")
    def _require_one_origin(self) -> Self:
        if sum(map(bool, (self.members, self.members_where, self.apogee))) > 1:
            raise ValueError("set only one of members, members_where and apogee.")
        return self
