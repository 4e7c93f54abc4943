"""The settings of the inputs: their files, how they are read and prepared, and the cuts."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from halotrace.config.section import InputFile, Section
from halotrace.tables.formats import MAX_PIXELS

Release = Annotated[str, Field(pattern=r"^dr\d$")]
Files = str | Annotated[list[str], Field(min_length=1)]


class Inputs(Section):
    spectra: Files | None
    """The spectra to label: a file, folder, glob pattern or list of those, `mock`, `archive`
    (Gaia's bulk files), or null."""
    only: PositiveInt | InputFile | None
    """For a quick run: how many files of `spectra` to read, or a list of the stars to label."""
    model: InputFile | None
    """A saved `cannon/model.parquet` to label them with. Nothing is then trained."""
    training_spectra: Files | None
    """The reference stars' spectra, or `mock`, if they are not among `spectra`."""
    reference: InputFile | None
    """Reference labels: GALAH DR4 allstar, any table, or an npz file. The mock brings its own."""
    reference_format: Literal["auto", "galah", "table"]
    """`galah` gets the paper's cuts. `auto` picks it if there are `sobject_id` and `flag_sp`."""
    astrometry: InputFile | None
    """An export of `gaia_source`, or any table through `tables.astrometry`."""
    positions: InputFile | None
    """The id, `ra` and `dec` of each spectrum, for joins by position. Unset: from FITS headers."""
    parent: InputFile | None
    """The catalogue whose `logg` chooses the giants. Without one, all spectra are labelled."""
    clusters: InputFile | None
    """Cluster members: Vasiliev & Baumgardt's `clusters.zip`, or ids with a `cluster` column."""
    apogee: InputFile | None
    """APOGEE DR17's allStar, as the sample `apogee`. The mock brings its own."""
    gaia_eso: InputFile | None
    """Gaia-ESO DR5.1, as the sample `gaia_eso`. The mock brings its own."""
    gaia_eso_astrometry: InputFile | None
    """An export of `gaia_source` around the Gaia-ESO stars, which are matched to it by position."""
    gspspec: InputFile | None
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


class TableMapping(Section):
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
    reference: TableMapping
    astrometry: TableMapping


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
    neighbourhoods: dict[Release, InputFile]
    """A local copy of the neighbourhood table for any earlier release. Unset: it is queried."""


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
