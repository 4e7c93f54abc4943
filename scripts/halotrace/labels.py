"""What a label's name says about it, however it is spelt (``FeH``, ``fe_h``, ``[Fe/H]``)."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

PAPER_LABELS = (
    *("Teff", "logg", "vsini", "FeH"),
    *("CaFe", "SiFe", "NiFe", "TiFe", "ZrFe", "CeFe", "NdFe"),
)


RVS_BAND = (8460.0, 8700.0)
"""In Angstrom."""

NEUTRON_CAPTURE = frozenset(
    [*("Rb", "Sr", "Y", "Zr", "Nb", "Mo", "Ru", "Ba", "La"), *("Ce", "Pr", "Nd", "Sm", "Eu", "Dy")]
)


@dataclass(frozen=True)
class Label:
    """``quantity`` is Teff, logg, vsini, vmic, metallicity, abundance, or empty if unknown."""

    quantity: str
    symbol: str
    unit: str
    element: str = ""

    @property
    def shapes_all_lines(self) -> bool:
        return self.quantity in ("Teff", "logg", "metallicity")


_PARAMETERS = {
    "teff": Label("Teff", "Teff", "K"),
    "logg": Label("logg", "log g", "dex"),
    "vsini": Label("vsini", "v sin i", "km/s"),
    "vmic": Label("vmic", "vmic", "km/s"),
    "feh": Label("metallicity", "[Fe/H]", "dex", "Fe"),
    "mh": Label("metallicity", "[M/H]", "dex"),
}


def plain_name(name: str) -> str:
    """The name without case or punctuation, for comparing spellings."""
    return re.sub(r"[\W_]", "", name).lower()


def describe_label(name: str) -> Label:
    """Recognise a stellar parameter or an abundance ratio; any other label has no unit."""
    plain = "" if name.startswith("e_") else plain_name(name)
    if plain in _PARAMETERS:
        return _PARAMETERS[plain]
    if ratio := re.fullmatch(r"([a-z]{1,2}|alpha)(fe)|(alpha)(m)", plain):
        over, under = (part.capitalize() for part in ratio.groups() if part)
        return Label("abundance", f"[{over}/{under}]", "dex", over)
    return Label("", name, "")


def label_names(names: Iterable[str]) -> list[str]:
    """Those of a table's columns that are not an id, an error, a flag or a position."""
    others = r"e_.*|flag.*|.*_(err|error|flag|id)|ra|dec|snr|index|unnamed.*|"
    return [name for name in names if not re.fullmatch(others, name.lower())]


def chemical_labels(names: Iterable[object]) -> list[str]:
    """Those of ``names`` that hold a metallicity or an abundance ratio."""
    chemical = ("metallicity", "abundance")
    return [str(name) for name in names if describe_label(str(name)).quantity in chemical]


def find_label(names: Iterable[str], quantity: str) -> str | None:
    """The first of ``names`` that holds ``quantity``."""
    return next((name for name in names if describe_label(name).quantity == quantity), None)


def unit_of_column(name: str, units: Mapping[str, str] | None = None) -> str:
    """The unit given in ``units``, or else that of the label which the column holds or is about."""
    if units and name in units:
        return units[name]
    return describe_label(re.sub(r"^(e_)?(int_|obs_|noise_|plain_|reference_)?", "", name)).unit


def plain_column(columns: Iterable[object], name: str) -> str:
    """The column of a table of fits that holds the plain Cannon's value of a label."""
    return f"plain_{name}" if f"plain_{name}" in list(columns) else name
