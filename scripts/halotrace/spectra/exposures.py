"""Spectra as observed: one-dimensional FITS files, or the stars of any other collection."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.errors import DataError
from halotrace.spectra.batches import (
    ERROR_NAMES,
    WAVELENGTH_NAMES,
    in_angstrom,
    require_ids,
    stars_per_batch,
)
from halotrace.spectra.collection import Spectra
from halotrace.spectra.preparation import Arm, Grid, prepare_star
from halotrace.spectra.read import iter_source, iter_sources
from halotrace.tables.files import Source, open_fits, reading
from halotrace.tables.formats import FITS
from halotrace.user_tables.table import find_name, require_name

_ERRORS = (*ERROR_NAMES, "error", "sigma", "noise", "errs", "uncertainty")
_INVERSE_VARIANCES = ("ivar", "flux_ivar", "invvar")
_VARIANCES = ("var", "variance", "stat")
_MASKS = ("mask", "qual", "quality", "dq", "and_mask")
_ID_KEYWORDS = ("SOURCEID", "SOURCE_ID", "STAR_ID", "STARID", "TARGETID", "CNAME", "OBJECT")
_COMPANIONS = (*_ERRORS, *_INVERSE_VARIANCES, *_VARIANCES, *_MASKS, *WAVELENGTH_NAMES)

Pixels = tuple[Floats, Floats, Floats]


@dataclass(frozen=True)
class Exposure:
    """The wavelengths, flux and error of each of a star's ``arms`` in one file.

    ``velocity`` is the header's, and ``position`` its RA and DEC; NaN where it has none.
    """

    star: str
    arms: list[Pixels]
    velocity: float = np.nan
    position: tuple[float, float] = (np.nan, np.nan)


def iter_exposures(files: Sequence[str], settings: Mapping[str, Any]) -> Iterator[Exposure]:
    """``settings`` are the config's ``preparation``."""
    for source in iter_sources(files):
        with reading(source.name):
            if source.suffix in FITS and (exposure := _read_fits(source, settings)):
                yield exposure
                continue
            if settings["velocity"] not in (None, "astrometry"):
                raise DataError(
                    "it has no header for each star. Set preparation.velocity to 'astrometry'."
                )
            for batch in iter_source(source, settings["relative_error"]):
                if np.isnan(batch.wavelength).any() or batch.numbered:
                    raise DataError(
                        "spectra can be prepared only with their wavelength and source_id."
                    )
                for star, flux, error in zip(
                    batch.source_id, batch.flux, batch.flux_error, strict=True
                ):
                    yield Exposure(str(star), [_in_order(batch.wavelength, flux, error)])


def _read_fits(source: Source, settings: Mapping[str, Any]) -> Exposure | None:
    """None for a table of many stars."""
    with open_fits(source) as hdus:
        tables = [hdu for hdu in hdus if not hdu.is_image and find_name(hdu.columns.names, "flux")]
        if any(len(hdu.data) > 1 and np.ndim(hdu.data["flux"][0]) for hdu in tables):
            return None
        relative = settings["relative_error"]
        arms = [_table_arm(hdu, relative) for hdu in tables] or _image_arms(hdus, relative)
        if not arms:
            raise DataError("it has neither a table with a column FLUX nor a 1D image.")
        headers = [hdu.header for hdu in hdus]

    def card(*keys: str) -> Any:
        return next((header[key] for key in keys for header in headers if key in header), None)

    wanted = [settings["id_keyword"], settings["velocity"]]
    for key, setting in zip(wanted, ("id_keyword", "velocity"), strict=True):
        if key not in (None, "astrometry") and not any(key in header for header in headers):
            raise DataError(f"its header has no {key}. Add it, or correct preparation.{setting}.")
    star = card(wanted[0]) if wanted[0] else card(*_ID_KEYWORDS)
    if isinstance(star, float):
        raise DataError(f"its id, {star}, has been rounded. Write it as an integer or as text.")
    name = PurePath(source.name.removesuffix(".gz")).stem if star in (None, "") else str(star)
    velocity, ra, dec = (_number(card(key)) for key in (wanted[1] or "", "RA", "DEC"))
    return Exposure(name.strip(), arms, velocity if wanted[1] else np.nan, (ra, dec))


def _table_arm(hdu: Any, relative: float | None) -> Pixels:
    columns = {
        name: np.ravel(
            np.stack(hdu.data[name]) if hdu.data[name].dtype == object else hdu.data[name]
        )
        for name in hdu.columns.names
    }
    name = require_name(columns, *WAVELENGTH_NAMES, "lambda", "loglam")
    values = 10.0 ** columns[name].astype(float) if name.lower() == "loglam" else columns[name]
    unit = "angstrom" if name.lower() == "loglam" else hdu.columns[name].unit or ""
    return _arm(
        in_angstrom(values, name, unit), columns[require_name(columns, "flux")], columns, relative
    )


def _image_arms(hdus: Any, relative: float | None) -> list[Pixels]:
    """Each image of flux, with the images of errors and masks that follow it."""
    groups: list[tuple[Any, dict[str, Any]]] = []
    for hdu in (hdu for hdu in hdus if hdu.is_image and hdu.data is not None):
        if np.squeeze(hdu.data).ndim != 1:
            raise DataError(
                f"its image {hdu.name} has shape {hdu.shape}. Give one spectrum an image."
            )
        words = hdu.name.replace("-", "_").split("_")
        if kind := find_name(reversed(words), *_COMPANIONS):
            if groups:
                groups[-1][1][kind] = np.ravel(hdu.data)
        else:
            groups.append((hdu, {}))
    return [
        _arm(_image_grid(hdu, others), np.ravel(hdu.data), others, relative)
        for hdu, others in groups
    ]


def _image_grid(hdu: Any, others: Mapping[str, Any]) -> Floats:
    header = hdu.header
    if name := find_name(others, *WAVELENGTH_NAMES):
        return in_angstrom(others[name], name)
    step, kind = header.get("CD1_1", header.get("CDELT1")), str(header.get("CTYPE1", "")).upper()
    if (
        "CRVAL1" not in header
        or step is None
        or kind[4:] in ("-TAB", "ISPE")
        or kind[:4] in ("FREQ", "VELO", "VRAD")
    ):
        raise DataError("CRVAL1 and CDELT1 do not give its wavelengths. Add them, or save a table.")
    offset = (
        step * header.get("PC1_1", 1) * (np.arange(hdu.data.size) + 1 - header.get("CRPIX1", 1))
    )
    first = header["CRVAL1"]
    if header.get("DC-FLAG") == 1 or kind.startswith("LOG"):
        values = 10 ** (first + offset)
    else:
        values = first * np.exp(offset / first) if kind.endswith("-LOG") else first + offset
    return in_angstrom(values, "CRVAL1", header.get("CUNIT1", ""))


def _arm(
    wavelength: Floats, flux: Any, others: Mapping[str, Any], relative: float | None
) -> Pixels:
    stars_per_batch(len(wavelength))
    flux = np.array(flux, dtype=float)
    powers = {1.0: _ERRORS, -0.5: _INVERSE_VARIANCES, 0.5: _VARIANCES}
    found = [
        (others[name], power)
        for power, names in powers.items()
        if (name := find_name(others, *names))
    ]
    if not found and relative is None:
        raise DataError(
            "it has no errors (ERR, IVAR or VAR). Add them, or set preparation.relative_error."
        )
    with np.errstate(all="ignore"):
        error = (
            np.asarray(found[0][0], dtype=float) ** found[0][1]
            if found
            else np.full(flux.shape, np.nanmedian(np.abs(flux)) * (relative or 0))
        )
    if name := find_name(others, *_MASKS):
        flux[others[name] != 0] = np.nan
    return _in_order(wavelength, flux, error)


def _in_order(wavelength: Floats, flux: Floats, error: Floats) -> Pixels:
    rising = slice(None, None, -1 if wavelength[0] > wavelength[-1] else 1)
    if not np.all(np.diff(wavelength[rising]) > 0) or not len(wavelength) == len(flux) == len(
        error
    ):
        raise DataError(
            "its wavelengths repeat, turn back or miss pixels. Give each arm its own HDU."
        )
    return wavelength[rising], flux[rising], error[rising]


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan


def iter_prepared(
    files: Sequence[str], settings: Mapping[str, Any], astrometry: pd.DataFrame | None
) -> Iterator[Spectra]:
    """``settings`` are the config's ``preparation``.

    Consecutive exposures of a star are joined. One without a velocity comes out wholly masked.
    """
    velocities = {}
    if astrometry is not None:
        if "radial_velocity" not in astrometry:
            raise DataError("The astrometry has no radial_velocity. Map it in tables.astrometry.")
        velocities = dict(
            zip(astrometry["source_id"].astype(str), astrometry["radial_velocity"], strict=True)
        )
    grid = Grid.from_ranges(settings["grid"])
    size = stars_per_batch(grid.wavelength.size)
    steps = ("medium", "continuum", "resolution", "target_resolution")
    options = {key: settings[key] for key in steps}

    def iter_stars() -> Iterator[tuple[Any, ...]]:
        for star, grouped in groupby(iter_exposures(files, settings), lambda found: found.star):
            exposures = list(grouped)
            given = {
                None: 0.0,
                "astrometry": velocities.get(star.removeprefix("Gaia DR3 "), np.nan),
            }
            arms = [
                Arm(*pixels, given.get(settings["velocity"], exposure.velocity))
                for exposure in exposures
                for pixels in exposure.arms
            ]
            yield star, *prepare_star(arms, grid, **options), exposures[0].position

    stars = iter_stars()
    while batch := list(islice(stars, size)):
        names, flux, error, position = map(np.array, zip(*batch, strict=True))
        pixels = flux.astype(np.float32), error.astype(np.float32)
        yield Spectra(require_ids(names), grid.wavelength, *pixels, position=position)
