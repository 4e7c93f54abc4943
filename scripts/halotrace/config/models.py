"""Every setting, with its meaning, unit and range."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from halotrace.config.archives import Archives
from halotrace.config.creek import Creek, Halo
from halotrace.config.detection import Detection
from halotrace.config.dynamics import Gse, Orbits, Sample, SampleName
from halotrace.config.own_survey import Gaia, Preparation, Tables
from halotrace.config.section import NoneOrSeveral, Section
from halotrace.errors import suggest

SURVEY_SAMPLE = "cannon"
SIMULATED = "simulated"
ARCHIVE_SAMPLES = ("apogee", "gaia_eso", "gspspec")
Files = str | Annotated[list[str], Field(min_length=1)]
Depth = Annotated[float, Field(ge=0, le=0.2)]


class Inputs(Section):
    spectra: Files | None
    """The spectra to label: a file, folder, glob pattern or list of those, `mock`, `archive`
    (Gaia's bulk files), or null."""
    only: PositiveInt | str | None
    """For a quick run: how many files of `spectra` to read, or a list of the stars to label."""
    model: str | None
    """A saved `cannon/model.parquet` to label them with. Nothing is then trained."""
    training_spectra: Files | None
    """The reference stars' spectra, or `mock`, if they are not among `spectra`."""
    reference: str | None
    """Reference labels: GALAH DR4 allstar, any table, or an npz file. The mock brings its own."""
    reference_format: Literal["auto", "galah", "table"]
    """`galah` gets the paper's cuts. `auto` picks it if there are `sobject_id` and `flag_sp`."""
    astrometry: str | None
    """An export of `gaia_source`, or any table through `tables.astrometry`."""
    positions: str | None
    """The id, `ra` and `dec` of each spectrum, for joins by position. Unset: from FITS headers."""
    parent: str | None
    """The catalogue whose `logg` chooses the giants. Without one, all spectra are labelled."""
    clusters: str | None
    """Cluster members: Vasiliev & Baumgardt's `clusters.zip`, or ids with a `cluster` column."""
    apogee: str | None
    """APOGEE DR17's allStar, as the sample `apogee`. The mock brings its own."""
    gaia_eso: str | None
    """Gaia-ESO DR5.1, as the sample `gaia_eso`. The mock brings its own."""
    gaia_eso_astrometry: str | None
    """An export of `gaia_source` around the Gaia-ESO stars, which are matched to it by position."""
    gspspec: str | None
    """An export of `gaia_source` with GSP-Spec's parameters, as the sample `gspspec`."""
    files_per_job: int = Field(ge=1)
    """How many files of spectra one job reads."""

    @model_validator(mode="after")
    def _require_reference(self) -> Self:
        trained_on = None if self.model else self.training_spectra or self.spectra
        if self.reference is None and trained_on not in ("mock", None):
            raise ValueError(
                "set reference to the training labels that go with your spectra, or set model."
            )
        if self.gaia_eso and not self.gaia_eso_astrometry:
            raise ValueError("Gaia-ESO has no astrometry of its own. Set gaia_eso_astrometry.")
        return self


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


class Giants(Section):
    max_logg: float | None
    """Giants have a lower log g (dex), in the parent catalogue and in GALAH (section 2)."""
    require_parent_flag: bool
    """Keep only `flag_cannon` = 0, if the parent catalogue has that column."""


class MetalRichCuts(Section):
    above_fe_h: float
    """The stricter cuts apply above this GALAH [Fe/H] (dex)."""
    min_rvs_snr: NonNegativeFloat | None
    """Lowest RVS S/N per pixel."""
    min_galah_snr: NonNegativeFloat | None
    """Lowest GALAH S/N per pixel, in each of the four CCDs."""
    max_abundance_error: PositiveFloat | None
    """Largest GALAH error (dex) of [Fe/H] and of each abundance label."""
    max_teff_error: PositiveFloat | None
    """Largest GALAH error of Teff (K)."""
    max_logg_error: PositiveFloat | None
    """Largest GALAH error of log g (dex)."""


class Cuts(Section):
    flag_fe_h: bool
    """Require `flag_fe_h` = 0, as the paper does. GALAH DR4 says that this flag is broken."""
    max_teff: PositiveFloat | None
    """GALAH Teff (K) must be lower."""
    min_fe_h: float | None
    """GALAH [Fe/H] (dex) must be higher."""
    max_chi2_sp: PositiveFloat | None
    """GALAH's `chi2_sp` must be lower."""
    max_ruwe: PositiveFloat | None
    """Gaia's RUWE must be lower."""
    min_parallax: float | None
    """Gaia's parallax (mas) must be higher."""
    min_rvs_snr: NonNegativeFloat | None
    """Lowest RVS S/N per pixel."""
    min_galah_snr: NonNegativeFloat | None
    """Lowest GALAH `snr_px_ccd3`."""
    metal_rich: MetalRichCuts


class Cannon(Section):
    estimator: Literal["calibrated", "plain"]
    """`plain` is the paper's Cannon with the errors of equation 9, which are far too small."""
    labels: Annotated[list[str], Field(min_length=1)] | None
    """The labels to fit. Unset: the paper's eleven from GALAH, or all in another table."""
    order: int = Field(ge=1, le=6)
    """The plain Cannon holds every monomial up to this order."""
    terms: list[str] | None
    """Monomials to use instead, such as `Teff^2*logg`. The constant is always included."""
    windows: dict[str, list[tuple[float, float]]]
    """For any label, the ranges of wavelength (vacuum Angstrom) in which it may act."""

    @model_validator(mode="after")
    def _require_plain_for_windows(self) -> Self:
        if self.windows and self.estimator != "plain":
            raise ValueError("only the plain Cannon keeps to windows. Set estimator to 'plain'.")
        return self


class Validation(Section):
    folds: int = Field(ge=2, le=100)
    """Folds of the cross-validation."""


class Inference(Section):
    realisations: NoneOrSeveral
    """Noise realisations per star (equation 8): 0, or at least 2."""
    shards: int = Field(ge=1, le=100_000)
    """The number of inference jobs, each on one core. A job never spans two stores of
    `inputs.files_per_job` files, so there may be more."""


class Flags(Section):
    threshold: PositiveFloat
    """Over L labels, a star is flagged from a distance of this times sqrt(L) (equation 7)."""
    neighbours: int = Field(ge=1, le=1000)
    """The number of nearest training stars in that distance."""


class Config(Section):
    seed: NonNegativeInt
    """Seed of the folds and of every random draw in the analysis."""
    inputs: Inputs
    preparation: Preparation
    tables: Tables
    gaia: Gaia
    archives: Archives
    mock: Mock
    giants: Giants
    cuts: Cuts
    cannon: Cannon
    validation: Validation
    inference: Inference
    flags: Flags
    detection: Detection
    samples: dict[SampleName, Sample]
    """Other tables of stars, each under a name. [own-data.md](own-data.md) lists their keys."""
    orbits: Orbits
    gse: Gse
    halo: Halo
    creek: Creek

    @property
    def spectra_url(self) -> str:
        return self.with_release(self.archives.spectra_url)

    def with_release(self, text: str) -> str:
        return text.replace("{release}", self.gaia.release)

    @model_validator(mode="after")
    def _require_what_joins_need(self) -> Self:
        inputs = self.inputs
        if "apogee" in self.gaia.ids.values() and not (inputs.apogee or inputs.spectra == "mock"):
            raise ValueError("gaia.ids: APOGEE's ids are translated by allStar. Set inputs.apogee.")
        if self.preparation.velocity == "astrometry" and (
            not inputs.astrometry or (self.tables.astrometry.match_arcsec and not inputs.positions)
        ):
            raise ValueError(
                "preparation.velocity needs inputs.astrometry, joined by id or to inputs.positions."
            )
        return self

    @model_validator(mode="after")
    def _require_known_samples(self) -> Self:
        for name in self.samples.keys() & ARCHIVE_SAMPLES:
            if getattr(self.inputs, name):
                raise ValueError(f"inputs.{name} is the sample '{name}'. Rename your own one.")
        if SURVEY_SAMPLE in self.samples:
            raise ValueError(f"'{SURVEY_SAMPLE}' names the survey's stars. Rename that sample.")
        if (
            self.gse.sample not in (known := [SURVEY_SAMPLE, *ARCHIVE_SAMPLES, *self.samples])
            and self.gse.sample
        ):
            raise ValueError(f"gse.sample is not a sample. {suggest(self.gse.sample, known)}")
        return self
