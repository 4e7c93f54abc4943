"""Spectra as observed, each with its own wavelengths and velocity, and their preparation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from halotrace.arrays import Floats
from halotrace.cleaning.ids import without_release
from halotrace.cleaning.quantities import clean_column
from halotrace.cleaning.tables import clean_ids
from halotrace.errors import DataError
from halotrace.lines import air_to_vacuum
from halotrace.spectra.batches import stars_per_batch
from halotrace.spectra.collection import Spectra
from halotrace.spectra.fits_files import (
    ObservedArm,
    file_stem,
    holds_many_stars,
    read_arms,
    star_of,
)
from halotrace.spectra.preparation import Arm, Grid, prepare_star
from halotrace.spectra.read import iter_source, iter_sources
from halotrace.spectra.wavelengths import Axis, unit_in_comment
from halotrace.tables.files import Source, open_fits, reading
from halotrace.tables.formats import FITS

MAX_SEPARATION_DEG = 0.1
"""Files of one name that were taken further apart are not of one star."""

Pixels = tuple[Floats, Floats, Floats]


@dataclass(frozen=True)
class Exposure:
    """The vacuum wavelengths, flux and error of each of a star's ``arms`` in one file.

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
            exposure = _read_fits(source, settings) if source.suffix in FITS else None
            if exposure:
                yield exposure
            else:
                yield from _iter_collection(source, settings)


def _iter_collection(source: Source, settings: Mapping[str, Any]) -> Iterator[Exposure]:
    """A file of one star without an id gives the star its name."""
    if settings["velocity"] not in (None, "astrometry"):
        raise DataError("it has no header for each star. Set preparation.velocity to 'astrometry'.")
    for batch in iter_source(source, settings["relative_error"]):
        if np.isnan(batch.wavelength).any() or (batch.numbered and batch.source_id.any()):
            raise DataError("spectra can be prepared only with their wavelength and source_id.")
        stars = [file_stem(source)] if batch.numbered else list(map(str, batch.source_id))
        axis = Axis(batch.wavelength, batch.medium)
        for star, flux, error in zip(stars, batch.flux, batch.flux_error, strict=True):
            arm = ObservedArm(axis, flux, error).in_order()
            yield Exposure(star, [_in_vacuum(arm, settings["medium"])])


def _read_fits(source: Source, settings: Mapping[str, Any]) -> Exposure | None:
    """None for a table of many stars."""
    with open_fits(source) as hdus:
        if holds_many_stars(hdus):
            return None
        arms = read_arms(hdus, settings["relative_error"])
        headers = [hdu.header for hdu in hdus]
        for setting in ("id_keyword", "velocity"):
            key = settings[setting]
            if key not in (None, "astrometry") and not any(key in header for header in headers):
                raise DataError(
                    f"its header has no {key}. Add it, or correct preparation.{setting}."
                )
        star = star_of(hdus, source, settings["id_keyword"])
    return Exposure(
        without_release(pa.array([star]))[0].as_py(),
        [_in_vacuum(arm, settings["medium"]) for arm in arms],
        _card_value(headers, settings["velocity"], "radial_velocity"),
        (_card_value(headers, "RA", "ra"), _card_value(headers, "DEC", "dec")),
    )


def _card_value(headers: Sequence[Any], key: str | None, name: str) -> float:
    """In our unit for ``name``. NaN, which flags the star, if the card is missing or no number."""
    header = next((header for header in headers if key and key in header), None)
    if header is None or key is None:
        return np.nan
    try:
        unit = unit_in_comment(header, key)
        return float(clean_column([header[key]], name, unit=unit, heading=key)[0])
    except DataError:
        if name == "radial_velocity" and isinstance(header[key], int | float):
            raise DataError(
                f"its {key}, {header[key]}, cannot be a velocity in km/s. Correct it, or start its "
                "comment with the unit, such as [m/s]."
            ) from None
        return np.nan


def _in_vacuum(arm: ObservedArm, medium: str) -> Pixels:
    """What a file says of its wavelengths holds, and ``medium`` serves if it says nothing."""
    wavelength = arm.axis.wavelength
    if arm.axis.medium == "vacuum" and medium == "air":
        raise DataError(
            "it says that its wavelengths are in vacuum (as CTYPE1 = 'WAVE' does), but "
            "preparation.medium is 'air'. Set that to 'vacuum', or to 'always-air' if the file is "
            "wrong."
        )
    if medium != "vacuum" and arm.axis.medium != "air":
        wavelength = air_to_vacuum(wavelength)
    return wavelength, arm.flux, arm.error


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
        ids = astrometry["source_id"].astype(str)
        velocities = dict(zip(ids, astrometry["radial_velocity"], strict=True))
    grid = Grid.from_ranges(settings["grid"])
    options = {key: settings[key] for key in ("continuum", "resolution", "target_resolution")}

    def iter_stars() -> Iterator[tuple[Any, ...]]:
        for star, grouped in groupby(iter_exposures(files, settings), lambda found: found.star):
            exposures = list(grouped)
            _require_one_star(exposures)
            given = {None: 0.0, "astrometry": velocities.get(star, np.nan)}
            arms = [
                Arm(*pixels, given.get(settings["velocity"], exposure.velocity))
                for exposure in exposures
                for pixels in exposure.arms
            ]
            yield star, *prepare_star(arms, grid, **options), exposures[0].position

    stars = iter_stars()
    while batch := list(islice(stars, stars_per_batch(grid.wavelength.size))):
        names, flux, error, position = map(np.array, zip(*batch, strict=True))
        pixels = flux.astype(np.float32), error.astype(np.float32)
        yield Spectra(clean_ids(names), grid.wavelength, *pixels, position=position)


def _require_one_star(exposures: Sequence[Exposure]) -> None:
    ra, dec = np.array([exposure.position for exposure in exposures]).T
    along = ((ra - ra[0] + 180) % 360 - 180) * np.cos(np.radians(dec))
    if np.any(np.hypot(along, dec - dec[0]) > MAX_SEPARATION_DEG):
        raise DataError(
            f"Files of different stars, to judge by RA and DEC, have the id '{exposures[0].star}'. "
            "Set preparation.id_keyword to a keyword that names each star."
        )
