"""Units as files spell them, and conversion to ours."""

import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from halotrace.arrays import Floats
from halotrace.errors import DataError

NO_UNIT = ("", "-", "--", "---", "?", "1", "none", "null", "n/a", "unitless", "dimensionless")

# astropy's name for each word that files write in any letter case, or in the plural.
_WORDS = {
    "deg": "deg", "degree": "deg", "rad": "rad", "radian": "rad", "hourangle": "hourangle",
    "h": "h", "hr": "h", "hour": "h", "arcmin": "arcmin", "arcsec": "arcsec",
    "arcsecond": "arcsec", "mas": "mas", "milliarcsec": "mas", "milliarcsecond": "mas",
    "uas": "uas", "pc": "pc", "parsec": "pc", "kpc": "kpc", "kiloparsec": "kpc", "mpc": "Mpc",
    "yr": "yr", "year": "yr", "s": "s", "sec": "s", "second": "s", "km": "km", "cm": "cm",
    "m": "m", "meter": "m", "metre": "m", "k": "K", "kelvin": "K", "a": "Angstrom",
    "aa": "Angstrom", "å": "Angstrom", "ang": "Angstrom", "angstrom": "Angstrom",
    "ångström": "Angstrom", "nm": "nm", "nanometer": "nm", "nanometre": "nm", "um": "um",
    "micron": "um", "micrometer": "um", "micrometre": "um", "hz": "Hz", "ghz": "GHz",
    "mag": "mag", "dex": "dex", "log": "dex", "sun": "Sun", "cgs": "cgs",
}  # fmt: skip
_WORD = re.compile(r"[^\W\d_]+")


def tidy_unit(unit: object) -> str:
    """A unit as text without quotes; empty for each way of saying that there is none."""
    if isinstance(unit, bytes):
        unit = unit.decode()
    text = "" if unit is None else str(unit).strip(" '\"")
    return "" if text.lower() in NO_UNIT else text


def looks_like_unit(text: str) -> bool:
    words = _WORD.findall(text)
    return bool(words) and len(text) < 30 and "_" not in text and all(map(_known_word, words))


@lru_cache(maxsize=4096)
def split_unit(name: str) -> tuple[str, str]:
    """A heading such as ``Dist [pc]`` or ``Teff (K)`` as its name and unit."""
    found = re.fullmatch(r"(.{1,80}?[^_\s])(?: ?\[(.{1,30})\]| \((.{1,30})\))", name)
    if found and looks_like_unit(found[2] or found[3]) and not name.endswith("/H]"):
        return found[1], found[2] or found[3]
    return name, ""


def convert(values: Floats, unit: str, wanted: str, name: str, *, error: bool = False) -> Floats:
    """The values of the column ``name`` in the unit ``wanted``.

    An ``error`` cannot be converted from a logarithm. Hours are taken as an angle, magnitudes as a
    distance modulus, and frequencies as those of light.
    """
    if not unit or not wanted or unit == wanted:
        return values
    # astropy takes a tenth of a second to import, which files in our own units are spared.
    import astropy.units as u

    if wanted == "dex":
        return _in_dex(values, unit, name, error)
    light = u.spectral() if wanted == "Angstrom" else []
    for parsed in _readings(unit):
        if parsed == u.hour and wanted == "deg":
            parsed = u.hourangle
        if parsed == u.mag and wanted in ("pc", "kpc") and not error:
            return np.asarray(u.pc.to(wanted, 10 ** (values / 5 + 1)))
        is_logarithm = isinstance(parsed, u.FunctionUnitBase)
        if parsed.is_equivalent(wanted, light) and not (is_logarithm and error):
            if is_logarithm or not parsed.is_equivalent(wanted):
                return np.asarray(parsed.to(u.Unit(wanted), values, light))
            # astropy's factor from nm to Angstrom is 10 less one part in 10^16.
            return values * float(f"{parsed.to(wanted):.15g}")
    raise DataError(f"'{unit}' is no unit for '{name}'. Give one that converts to {wanted}.")


def _in_dex(values: Floats, unit: str, name: str, error: bool) -> Floats:
    """Files call a logarithm's unit anything from "Sun" to "cgs". Only SI gravities differ."""

    parsed = next(_readings(unit), None)
    physical = getattr(parsed, "physical_unit", parsed)
    if physical is None:
        return values
    if physical.is_equivalent("cm/s2"):
        return values if error else values + round(float(np.log10(physical.to("cm/s2"))), 12)
    if physical.is_equivalent(("K", "m", "m/s", "deg", "deg/s")):
        raise DataError(f"'{unit}' is no unit for '{name}', which is in dex. Check the column.")
    return values


def _readings(unit: str) -> Iterator[Any]:
    """What astropy makes of a unit: as it is written, and then with its words respelt."""
    import astropy.units as u

    # Gaia's archive once wrote "Angle[deg]", and people write "(km/s)".
    bare = re.sub(r"^[A-Z][A-Za-z ]+\[(.*)\]$|^\((.*)\)$", r"\1\2", unit[:100])
    bare = re.sub(r"(?i)kms(?=[-^*])", "km s", re.sub("[µμ]", "u", bare))
    respelt = _WORD.sub(lambda word: _known_word(word[0]) or word[0].lower(), bare)
    # To the CDS, brackets mean a logarithm, which only temperatures and gravities are given as.
    if not re.fullmatch(r"\[(K|c?m[/.]s-?2|Sun|-)\]", respelt):
        respelt = respelt.strip("[]")
        unit = unit.strip("[]")
    for text in (unit[:100], respelt):
        for style in ("generic", "cds", "vounit"):
            try:
                with warnings.catch_warnings(action="ignore"):
                    parsed = u.Unit(text, format=style)
            except (ValueError, TypeError, ArithmeticError):
                continue
            yield parsed


def _known_word(word: str) -> str | None:
    return _WORDS.get(word.lower()) or _WORDS.get(re.sub(r"(?<=..)s$", "", word.lower()))
