"""The settings of the halo samples and of CREEK."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from halotrace.config.orbits import SampleName
from halotrace.config.section import InputFile, NoneOrSeveral, Ranges, Section

Widths = Annotated[list[Annotated[int, Field(ge=2, le=2000)]], Field(min_length=1, max_length=8)]
Xi = Annotated[float, Field(gt=0, lt=1)]


class Halo(Section):
    cuts: dict[Literal["apogee", "gaia_eso", "gspspec", "cannon"], Ranges]
    """For each survey's sample, limits on its columns, themselves excluded (Tables 1 and 3)."""
    match_arcsec: float = Field(gt=0, le=10)
    """The radius within which a Gaia-ESO star is matched to Gaia (arcsec)."""
    solar_scale: InputFile | None
    """A table of `element` and `log_eps` for Gaia-ESO's [X/Fe]. Unset: Grevesse et al. (2007)."""
    min_speed: dict[SampleName, NonNegativeFloat | None]
    """For any sample, the least speed from the LSR (km/s)."""
    abundances: dict[SampleName, Annotated[list[str], Field(min_length=1, max_length=12)] | None]
    """For any sample, the abundances to cluster on, metallicity first. Unset: the metallicity and
    the four most precise ratios that 90% of stars have, except those of Li, C, N, O, Na and Al."""
    max_abundance_error: PositiveFloat | None
    """An abundance with a larger error (dex) counts as not measured."""
    require_all_abundances: bool
    """Leave out a star that lacks any chosen abundance. Otherwise it needs the first only."""
    min_membership: float = Field(ge=0, le=1)
    """The least `memberprob` of a cluster member."""
    min_cluster_stars: int = Field(ge=2)
    """The members of a smaller cluster count as field stars."""
    streams: InputFile | None
    """Stream members, as an id and a `stream` column, for samples without such a column."""
    boxes: InputFile | None
    """Or else boxes in orbit and chemistry. Unset: `resources/substructure/boxes.csv`."""
    mg_line: tuple[float, float]
    """Slope and intercept of the [Mg/Fe] that parts the two sequences, against [Fe/H]."""


class Siamese(Section):
    layers: Widths
    """The widths of the hidden layers."""
    steps: int = Field(ge=1, le=100_000)
    """Training steps, of 256 pairs each."""


class Links(Section):
    per_star: int | None = Field(ge=1, le=200)
    """How many links each star chooses. null takes all that pass `threshold`."""
    threshold: float | None = Field(gt=0, lt=1)
    """The least probability of a link."""

    @model_validator(mode="after")
    def _require_a_limit(self) -> Self:
        if self.per_star is None and self.threshold is None:
            raise ValueError("set per_star, threshold or both.")
        return self


class Autoencoder(Section):
    layers: Widths
    """The encoder's widths, of which the last is the latent space."""
    epochs: int = Field(ge=1, le=100_000)
    """The most epochs."""
    learning_rate: float = Field(gt=0, le=1)
    """Adam's initial rate."""
    link_loss: NonNegativeFloat
    """The weight of reconstructing the links, beside the features."""
    attention: bool
    """Learn the strength of each link (section 6.4.2)."""
    clustering_loss: NonNegativeFloat
    """The weight of the distance to the nearest k-means centre (section 6.4.1)."""
    centres: int = Field(ge=2, le=1000)
    """The number of those centres."""


class Optics(Section):
    min_samples: int = Field(ge=2, le=1000)
    """The neighbours that define a star's core distance, and the size of the smallest group."""
    xi: Xi
    """The least relative step in reachability at the edge of a group."""
    xi_of: dict[SampleName, Xi]
    """Another `xi` for any sample."""


class Creek(Section):
    samples: list[SampleName] | None
    """The samples to search. Unset: the surveys' samples, and yours that have abundances. `all`
    then takes one of yours only if it has a `cluster` column or is in `halo.abundances`."""
    recipe: Literal["creek", "published"]
    """What the nets are given, and the Siamese net's pairs and loss."""
    train_on: dict[SampleName, SampleName]
    """For any sample, another whose clusters train its net, or `simulated` to use none. Unset: its
    own clusters, if it has a `cluster` column or a list of members."""
    seeds: int = Field(ge=1, le=100)
    """Independent trainings. The first gives the groups, and the others their stability."""
    folds: NoneOrSeveral
    """Folds of whole clusters, each held out of one more training: 0, or at least 2."""
    null_catalogues: int = Field(ge=3, le=1000)
    """Smooth catalogues behind the p-values. More let smaller groups become significant."""
    siamese: Siamese
    links: Links
    autoencoder: Autoencoder
    optics: Optics
    compare: dict[SampleName, str | tuple[NonNegativeInt, NonNegativeInt]]
    """For any sample, two nodes of its hierarchy, or a structure whose two main parts are to be
    compared. Unset: GES, or else the largest stream."""
