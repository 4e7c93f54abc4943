"""The settings of the inputs: their files, how they are read and prepared, and the cuts."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from halotrace.config.section import InputFile, Ranges, Section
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
    """A saved `cannon/model.parquet` to label the spectra with. Nothing is then trained."""
    training_spectra: Files | None
    """The reference stars' spectra, or `mock`, if they are not among `spectra`."""
    reference: InputFile | None
    """Reference labels: GALAH DR4 allstar, any table, or an npz file. The mock brings its own."""
    reference_format: Literal["auto", "galah", "table"]
    """The kind of `reference`. `galah` gets the Cannon paper's cuts, and `table` none. `auto` takes
    a table with the columns `sobject_id` and `flag_sp` for GALAH's."""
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


class Instrument(Section):
    """What one instrument's files hold. The defaults serve ``preparation.training``."""

    medium: Literal["vacuum", "air", "always-air"] = "vacuum"
    """Whether files that do not say so give their wavelengths in vacuum or in air. `always-air`
    also overrules a header that says vacuum."""
    velocity: str | None = None
    """The header keyword of the radial velocity (km/s) to remove, or `astrometry` for that table's
    `radial_velocity`. Unset: the spectra are at rest."""
    resolution: PositiveFloat | None = None
    """The resolving power (wavelength over FWHM) of the files. `target_resolution` needs it."""
    relative_error: float | None = Field(None, gt=0, le=1)
    """For files without errors, the error of each pixel as a share of the star's median flux."""
    id_keyword: str | None = None
    """The header keyword of the id. Unset: a usual one such as `OBJECT`, or the file's name."""


class Preparation(Instrument):
    grid: (
        Annotated[list[tuple[PositiveFloat, PositiveFloat, PositiveFloat]], Field(min_length=1)]
        | None
    )
    """The first wavelength, last wavelength and step (vacuum Angstrom, at rest) of each stretch
    to resample onto. Unset: the spectra are used as they are."""
    target_resolution: PositiveFloat | None
    """The resolving power that every spectrum is smoothed to. Unset: nothing is smoothed."""
    continuum: PositiveFloat | None
    """The Gaussian sigma (Angstrom) of the continuum to divide by. Unset: the spectra are already
    normalised."""
    training: Instrument | None
    """The `medium`, `velocity`, `resolution`, `relative_error` and `id_keyword` of
    `inputs.training_spectra`, if another instrument took them. A key that is left out here has its
    default, and not the value that the spectra to be labelled have."""

    def of_collection(self, collection: str) -> dict[str, Any]:
        """How the ``survey`` or the ``training`` spectra are read and prepared."""
        settings = self.model_dump(mode="json", exclude={"training"})
        if collection == "training" and self.training:
            settings.update(self.training.model_dump(mode="json"))
        return settings

    @model_validator(mode="after")
    def _require_a_sound_grid(self) -> Self:
        if self.grid is None:
            steps = (self.velocity, self.continuum, self.target_resolution, self.training)
            if self.medium != "vacuum" or any(steps):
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

    @model_validator(mode="after")
    def _require_one_resolution(self) -> Self:
        """A model takes lines of another width for other labels, and gives no sign of it."""
        instruments: dict[str, Instrument] = {
            "resolution": self,
            "training.resolution": self.training or self,
        }
        target = self.target_resolution
        stated = {instrument.resolution for instrument in instruments.values()} - {None}
        if target is None and len(stated) > 1:
            raise ValueError("the two resolutions differ. Set target_resolution to the lower one.")
        for key, instrument in instruments.items():
            if target and (instrument.resolution or 0) < target:
                raise ValueError(
                    f"spectra can only be smoothed to a lower resolving power. Set {key} to that "
                    f"of the files, which must be at least target_resolution ({target:g})."
                )
        return self


class TableMapping(Section):
    id: str | None
    """The table's id column, if it has none of the usual names."""
    columns: dict[str, str]
    """`our name: the table's name`, for any column whose name differs."""
    units: dict[str, str]
    """`our name: unit`, for any column whose unit the file does not state, or states wrongly."""
    match_arcsec: float | None = Field(gt=0, le=60)
    """Join the table to the spectra by position (`ra`, `dec`) within this radius (arcsec), and not
    by id."""
    match_years: float = Field(ge=-200, le=200)
    """The spectra's epoch minus the table's, in years. The table's stars are moved by their proper
    motions before matching."""


class ReferenceMapping(TableMapping):
    id: str | None
    """The table's id column, if it has none of the usual names. `row` pairs the table's rows with
    the spectra in order."""


class Tables(Section):
    reference: ReferenceMapping
    astrometry: TableMapping

    @model_validator(mode="after")
    def _refuse_astrometry_by_row(self) -> Self:
        if self.astrometry.id == "row":
            raise ValueError(
                "only the reference table can be paired by row. Set astrometry.id to the name of "
                "its id column, or join it by position with astrometry.match_arcsec."
            )
        return self


class Gaia(Section):
    release: Release
    """The Gaia release. It replaces `{release}` under `archives`, and names the catalogue's id
    column."""
    epoch: float = Field(ge=2000, le=2100)
    """The year of the Gaia release's positions."""
    band: tuple[PositiveFloat, PositiveFloat] | None
    """The first and last wavelength (Angstrom) of spectra whose files give none and that do not
    have DR3's 2401 pixels."""
    ids: dict[Literal["reference", "parent", "members", "streams"], Release | Literal["apogee"]]
    """`table: kind`, for a `reference`, `parent`, `members` or `streams` table whose ids are not
    the Gaia release's. The kind is an earlier release, such as `dr2`, or `apogee`."""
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
    ranges: Ranges
    """`column: [lower, upper]` for any column of the reference table, GALAH's or another. A
    training star must lie strictly between the two."""
