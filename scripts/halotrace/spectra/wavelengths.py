"""A spectrum's wavelengths, in the unit and the medium that its file states."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from halotrace.arrays import Floats
from halotrace.cleaning.names import find_name
from halotrace.cleaning.spectra import clean_wavelength, plain_pixels
from halotrace.cleaning.units import looks_like_unit, split_unit, tidy_unit
from halotrace.errors import DataError
from halotrace.lines import air_to_vacuum

STARLIGHT = (900.0, 300_000.0)
"""The wavelengths (Angstrom) at which a star's lines can be observed."""
Header = Mapping[str, Any]


@dataclass(frozen=True)
class Axis:
    """``wavelength`` is in Angstrom, and has been put in vacuum if the file said that it is in air.

    ``medium`` and ``unit`` are what the file states, and empty if it does not.
    """

    wavelength: Floats
    medium: str = ""
    unit: str = ""


def read_axis(values: Any, name: str, header: Header, unit: str = "", note: str = "") -> Axis:
    """From a column or an array, with what its name, its ``note`` and the ``header`` say of it."""
    suffix = re.search(r"(?i)(nm|_(um|microns?|aa|angstroms?))$", name)
    unit = (
        tidy_unit(unit)
        or split_unit(name)[1]
        or (suffix[0].lstrip("_") if suffix else "")
        or tidy_unit(card(header, "wavelength_unit", "wavelength_units", "wave_unit", "waveunit"))
    )
    # An unqualified unit may be the flux's.
    shared = tidy_unit(card(header, "unit", "units"))
    unit = unit or (shared if looks_like_unit(shared) else "")
    if name.lower().startswith("log"):
        values = _from_logarithms(plain_pixels(values, name))
        unit = _without_logarithm(unit) or "Angstrom"
    return _axis(values, name, unit, _medium(f"{name} {note}") or _header_medium(header))


def axis_from_header(header: Header, pixels: int, axis: int = 1) -> Axis:
    """From FITS's world coordinates, or IRAF's logarithmic ones."""
    from astropy.wcs import WCS

    kind = str(header.get(f"CTYPE{axis}", "")).strip().upper()
    first = header.get(f"CRVAL{axis}")
    step = header.get(f"CD{axis}_{axis}")
    if step is None and f"CDELT{axis}" in header:
        step = header[f"CDELT{axis}"] * header.get(f"PC{axis}_{axis}", 1)
    # Velocities, pixel numbers, IRAF's polynomials, and the standard's other algorithms.
    unread = r"V(ELO|RAD|OPT).*|ZOPT.*|PIXEL.*|MULTISPE|....-(TAB|GRI|GRA|.2.)"
    if first is None or not step or re.fullmatch(unread, kind) or header.get("DC-FLAG") == -1:
        raise DataError(
            f"CRVAL{axis} and CDELT{axis} do not give its wavelengths (CTYPE{axis} is '{kind}'). "
            "Add them, or save the spectrum as a table."
        )
    is_iraf_log = header.get("DC-FLAG") == 1 or kind.startswith("LOG")
    # astropy would take a missing unit for metres, so it is given the bare numbers.
    world = WCS(naxis=1)
    world.wcs.ctype = ["WAVE-LOG" if kind.endswith("-LOG") and not is_iraf_log else ""]
    world.wcs.crval = [first]
    world.wcs.cdelt = [step]
    world.wcs.crpix = [header.get(f"CRPIX{axis}", 1)]
    (values,) = world.wcs_pix2world(np.arange(pixels), 0)

    iraf = re.search(r"units=(\w+)", str(header.get(f"WAT{axis}_001", "")))
    unit = tidy_unit(header.get(f"CUNIT{axis}")) or (iraf[1] if iraf else "")
    unit = unit or unit_in_comment(header, f"CRVAL{axis}")
    if is_iraf_log:
        values = _from_logarithms(values)
        unit = _without_logarithm(unit)
    by_standard = {"AWAV": "air", "WAVE": "vacuum"}.get(kind.split("-")[0], "")
    # Many pipelines write WAVE whatever the medium, so any other statement comes first.
    medium = _medium(kind) or _header_medium(header) or by_standard
    return _axis(values, f"CRVAL{axis}", unit, medium)


def card(header: Header, *keys: str) -> Any:
    """The value of the first of ``keys``, however it is spelt; None if there is none."""
    key = find_name(dict.fromkeys(map(str, header)), *keys)
    return None if key is None else header[key]


def unit_in_comment(header: Header, key: str) -> str:
    """The unit that a FITS card's comment gives in brackets or after "in"."""
    comment = header.comments[key] if hasattr(header, "comments") else ""
    found = re.search(r"[\[(]([^\])]+)[\])]|\bin (\S+)$", comment)
    unit = (found[1] or found[2]) if found else ""
    return unit if looks_like_unit(unit) else ""


def _axis(values: Any, name: str, unit: str, medium: str) -> Axis:
    wavelength = clean_wavelength(values, name, unit)
    # Pixel numbers do no harm: the spectra are then on one grid, and no line falls on it.
    counts_pixels = not unit and wavelength.min() in (0, 1) and np.all(np.diff(wavelength) == 1)
    if not counts_pixels and not STARLIGHT[0] < wavelength.max() < STARLIGHT[1]:
        raise DataError(
            f"'{name}' runs from {wavelength.min():.4g} to {wavelength.max():.4g} Angstrom, which "
            "cannot be a stellar spectrum. State its unit in the file, or give it in Angstrom."
        )
    return Axis(air_to_vacuum(wavelength) if medium == "air" else wavelength, medium, unit)


def _from_logarithms(values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(10 ** values.astype(float))


def _without_logarithm(unit: str) -> str:
    return re.sub(r"(?i)^(log(10)?|dex)|[()\[\]]", "", unit).strip()


def _header_medium(header: Header) -> str:
    for key, meanings in {"vacuum": ("air", "vacuum"), "air": ("vacuum", "air")}.items():
        value = str(card(header, key)).lower()
        if value in ("true", "t", "yes", "1", "false", "f", "no", "0"):
            return meanings[value in ("true", "t", "yes", "1")]
    keys = ("airorvac", "air_or_vacuum", "medium", "wavelength_medium", "wavetype", "ctype1")
    return _medium(" ".join(str(card(header, key)) for key in keys))


def _medium(text: str) -> str:
    """ESO marks wavelengths in air with the UCD ``obs.atmos``."""
    words = set(re.split(r"[\W_]+", text.lower()))
    air = bool(words & {"air", "awav", "atmos"})
    vacuum = bool(words & {"vac", "vacuum"})
    if air == vacuum:
        return ""
    return "air" if air else "vacuum"
