"""Spectra in FITS files: a table of many stars, or a table or an image for each arm of one."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import PurePath
from typing import Any

import numpy as np

from halotrace.arrays import Floats
from halotrace.cleaning.ids import find_id_column
from halotrace.cleaning.names import find_name, require_name
from halotrace.cleaning.spectra import plain_pixels
from halotrace.cleaning.tables import clean_ids
from halotrace.errors import DataError
from halotrace.spectra.batches import as_float32, log_reading, stars_per_batch
from halotrace.spectra.collection import Spectra
from halotrace.spectra.roles import (
    ERROR_POWERS,
    FLUX_NAMES,
    find_roles,
    find_wavelength,
    is_mask,
)
from halotrace.spectra.tabular import iter_table_spectra, pixel_numbers
from halotrace.spectra.wavelengths import Axis, axis_from_header, read_axis
from halotrace.tables.files import Source, open_fits
from halotrace.user_tables.columns import UserTable

log = logging.getLogger("halotrace")

ID_KEYWORDS = ("SOURCEID", "SOURCE_ID", "STAR_ID", "STARID", "TARGETID", "CNAME", "OBJECT")
MAX_OVERLAP = 0.9
"""Two HDUs that share more of their wavelengths are not two arms."""
# astropy names the image UNCERT, whichever kind it is.
_UNCERTAINTIES = {"VarianceUncertainty": "VAR", "InverseVariance": "IVAR"}
_NOT_THE_STAR = re.compile(
    r"SKY|SKYSPEC|SKYFLUX|BACKGROUND|BKG|CONT|CONTINUUM|MODEL|BESTFIT|FIT|TEMPLATE|SYNTH(ETIC)?|"
    r"RESID(UALS?)?|TELL(URIC)?|TRANS(MISSION)?|BLAZE|FLAT|ARC|LSF|FWHM|RES(OLUTION)?|SNR|CCF"
)


@dataclass(frozen=True)
class ObservedArm:
    """One run of pixels, by rising wavelength. ``name`` is that of its HDU."""

    axis: Axis
    flux: Floats
    error: Floats
    name: str = ""

    def in_order(self) -> "ObservedArm":
        wavelength = self.axis.wavelength
        if not len(wavelength) == len(self.flux) == len(self.error):
            raise DataError("its flux, errors and wavelengths differ in length. Export it again.")
        rising = slice(None, None, -1 if wavelength[0] > wavelength[-1] else 1)
        if not np.all(np.diff(wavelength[rising]) > 0):
            raise DataError("its wavelengths repeat or turn back. Give each arm its own HDU.")
        axis = replace(self.axis, wavelength=wavelength[rising])
        flux, error = (values[rising].astype(float) for values in (self.flux, self.error))
        return ObservedArm(axis, flux, error, self.name)


def iter_fits_spectra(source: Source, relative_error: float | None) -> Iterator[Spectra]:
    """A table in either structure, or the one image of a star."""
    with open_fits(source) as hdus:
        tables = _flux_tables(hdus)
        if len(tables) == 1:
            table = _with_wavelengths(_open(tables[0], hdus), hdus)
            yield from iter_table_spectra(table, source, relative_error)
            return
        arm, *others = read_arms(hdus, relative_error)
        if others:
            raise DataError(
                f"it has {len(others) + 1} HDUs of flux. If they are a star's arms, set "
                "preparation.grid to join them. Otherwise give each a file."
            )
        star = clean_ids([star_of(hdus, source, None)])
    flux, error = (as_float32(values[None]) for values in (arm.flux, arm.error))
    yield Spectra(star, arm.axis.wavelength, flux, error, medium=arm.axis.medium)


def holds_many_stars(hdus: Any) -> bool:
    for hdu in _flux_tables(hdus):
        names = hdu.columns.names
        if len(hdu.data) > 1 and np.ndim(hdu.data[require_name(names, *FLUX_NAMES)][0]):
            return True
        ids = find_id_column(names)
        if ids and 1 < np.unique(hdu.data[ids]).size < len(hdu.data):
            return True
    return False


def star_of(hdus: Any, source: Source, keyword: str | None) -> str:
    """The id under ``keyword`` or a usual one, or else the file's name."""
    keys = [keyword] if keyword else ID_KEYWORDS
    star = next((hdu.header[key] for key in keys for hdu in hdus if key in hdu.header), None)
    if isinstance(star, float):
        raise DataError(f"its id, {star}, has been rounded. Write it as an integer or as text.")
    return str("" if star is None else star).strip() or file_stem(source)


def file_stem(source: Source) -> str:
    return PurePath(source.name.removesuffix(".gz")).stem.strip()


def read_arms(hdus: Any, relative_error: float | None) -> list[ObservedArm]:
    """Every arm of the file's one star."""
    tables = _flux_tables(hdus)
    arms = [_table_arm(hdu, hdus, relative_error) for hdu in tables]
    if not tables:
        arms = [_image_arm(image, hdus, relative_error) for image in _flux_images(hdus)]
    if not arms:
        raise DataError("it has neither a table with a column FLUX nor a 1D image.")
    for first, second in combinations(arms, 2):
        _require_two_arms(first, second, are_tables=bool(tables))
    return arms


def _require_two_arms(first: ObservedArm, second: ObservedArm, *, are_tables: bool) -> None:
    """Only a star's numbered exposures may cover the same wavelengths."""
    ends = np.array([arm.axis.wavelength[[0, -1]] for arm in (first, second)])
    shared = ends[:, 1].min() - ends[:, 0].max()
    stems = {re.sub(r"[\d\W_]", "", arm.name) for arm in (first, second)}
    # A table says that it holds flux by its column's name, and an image only by its own.
    are_exposures = len(stems) == 1 and (
        are_tables or re.match("FLUX|SCI|SPEC|EXP|VISIT", stems.pop())
    )
    if shared > MAX_OVERLAP * np.ptp(ends, axis=1).min() and not are_exposures:
        raise DataError(
            f"the HDUs '{first.name}' and '{second.name}' cover the same wavelengths, so only one "
            "can be the star's flux. Set the EXTNAME of each to FLUX, ERR, MASK, SKY or MODEL."
        )


def _words(hdu: Any) -> list[str]:
    return re.findall(r"[A-Z]+|\d+", hdu.name.upper())


def _is_the_star(hdu: Any) -> bool:
    words = _words(hdu)
    is_corrected = any(re.fullmatch("SUB(TRACTED)?|CORR(ECTED)?|NORM.*", word) for word in words)
    if is_corrected or not any(map(_NOT_THE_STAR.fullmatch, words)):
        return True
    log.info("The HDU %s is not the star's flux, and is passed over", hdu.name)
    return False


def _flux_tables(hdus: Any) -> list[Any]:
    """SDSS puts the exposures after their sum, which alone is wanted."""
    tables = [hdu for hdu in hdus if hasattr(hdu, "columns")]
    tables = [hdu for hdu in tables if find_name(hdu.columns.names, *FLUX_NAMES)]
    if len(tables) < 2:
        return tables
    return [hdu for hdu in tables if hdu.name == "COADD"] or list(filter(_is_the_star, tables))


def _open(hdu: Any, hdus: Any) -> UserTable:
    from halotrace.user_tables.astropy_formats import open_hdu

    return open_hdu(hdu, hdus[0].header)


def _with_wavelengths(table: UserTable, hdus: Any) -> UserTable:
    """A table of stars whose common grid is in another HDU gets that into its header."""
    if find_wavelength(table.names):
        return table
    for hdu in hdus:
        is_table = hasattr(hdu, "columns")
        name = find_wavelength(hdu.columns.names if is_table else [hdu.name])
        if name is None or hdu.data is None:
            continue
        values = hdu.data[name] if is_table else hdu.data
        unit = hdu.columns[name].unit if is_table else hdu.header.get("BUNIT")
        return replace(table, header={**table.header, name: np.ravel(values), "wave_unit": unit})
    return table


def _table_arm(hdu: Any, hdus: Any, relative_error: float | None) -> ObservedArm:
    table = _open(hdu, hdus)
    roles = find_roles(table.names, table.units, relative_error)
    name = roles.wavelength or require_name(table.names, "wavelength")
    columns = {}
    for key, cells in table.fetch([name, *roles.pixels]).items():
        is_text = cells.dtype.kind in "SU"
        columns[key] = pixel_numbers(cells, key) if is_text else plain_pixels(cells, key).ravel()
    axis = read_axis(columns[name], name, table.header, table.unit(name), table.notes[name])
    stars_per_batch(axis.wavelength.size)
    roles = replace(roles, masks=[n for n in roles.masks if columns[n].size > 1])
    log_reading(roles, axis, "the header or the file's name")
    return ObservedArm(axis, *roles.measure(columns), hdu.name).in_order()


@dataclass
class _Image:
    """An image, and those of its errors, mask and wavelengths under their usual names."""

    hdu: Any
    stem: list[str]
    companions: dict[str, Any] = field(default_factory=dict)


def _flux_images(hdus: Any) -> list[_Image]:
    """A companion such as ``B_IVAR`` goes with the image of its name, or else the one before it."""
    images: list[_Image] = []
    companions = []
    for hdu in hdus:
        if not hdu.is_image or hdu.data is None:
            continue
        words = _words(hdu)
        roles = list(filter(_is_companion, words))
        stem = [word for word in words if word not in (*roles, "FLUX", "SCI", "PRIMARY")]
        if roles:
            role = _UNCERTAINTIES.get(hdu.header.get("UTYPE"), roles[-1])
            companions.append((hdu, role, stem, len(images)))
        else:
            images.append(_Image(hdu, stem))
    stars = [image for image in images if _is_the_star(image.hdu)]
    for hdu, role, stem, before in companions:
        if not _is_the_star(hdu):
            continue
        # The nearest image before it comes first.
        nearest = [*reversed(images[:before]), *images[before:]]
        namesakes = [image for image in nearest if image.stem == stem]
        owners = namesakes + [image for image in nearest if any(image is star for star in stars)]
        if owners:
            owners[0].companions.setdefault(role, hdu)
    return stars


def _is_companion(word: str) -> bool:
    return bool(find_name([word], *ERROR_POWERS) or is_mask(word) or find_wavelength([word]))


def _image_arm(image: _Image, hdus: Any, relative_error: float | None) -> ObservedArm:
    parts: Mapping[str, Any] = {"flux": image.hdu, **image.companions}
    for hdu in parts.values():
        if np.squeeze(hdu.data).ndim != 1 or hdu.data.size != image.hdu.data.size:
            raise DataError(
                f"its image {hdu.name} has shape {hdu.shape}. Give one spectrum an image."
            )
    pixels = image.hdu.data.size
    stars_per_batch(pixels)
    units = {name: hdu.header.get("BUNIT", "") for name, hdu in parts.items()}
    arrays = {name: np.ravel(hdu.data) for name, hdu in parts.items()}
    header = _inherited(image.hdu.header, hdus[0].header, ("VACUUM", "AIRORVAC"))
    if name := find_wavelength(parts):
        unit = units[name] or parts[name].header.get("CUNIT1", "")
        axis = read_axis(arrays[name], parts[name].name, {**header, **parts[name].header}, unit)
    else:
        axis = axis_from_header(header, pixels, image.hdu.shape[::-1].index(pixels) + 1)
    roles = find_roles(parts, units, relative_error)
    log_reading(replace(roles, flux=image.hdu.name), axis, "the header or the file's name")
    name = image.hdu.name or f"number {hdus.index(image.hdu)}"
    return ObservedArm(axis, *roles.measure(arrays), name).in_order()


def _inherited(header: Any, primary: Any, keys: Sequence[str]) -> Any:
    header = header.copy()
    header.update({key: primary[key] for key in keys if key in primary and key not in header})
    return header
