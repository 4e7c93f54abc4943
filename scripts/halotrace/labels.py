"""What a label's name says about it, however it is spelt (``FeH``, ``fe_h``, ``[Fe/H]``)."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

PAPER_LABELS = (
    "Teff", "logg", "vsini", "FeH", "CaFe", "SiFe", "NiFe", "TiFe", "ZrFe", "CeFe", "NdFe",
)  # fmt: skip

RVS_BAND = (8460.0, 8700.0)
"""In Angstrom."""

NEUTRON_CAPTURE = frozenset(
    ["Rb", "Sr", "Y", "Zr", "Nb", "Mo", "Ru", "Ba", "La", "Ce", "Pr", "Nd", "Sm", "Eu", "Dy"]
)
_ELEMENT = (
    "(?:he|li|be|b|c|n|o|f|ne|na|mg|al|si|p|s|cl|ar|k|ca|sc|ti|v|cr|mn|fe|co|ni|cu|zn|ga|ge|as|se|"
    "rb|sr|y|zr|nb|mo|tc|ru|rh|pd|ag|cd|in|sn|te|ba|la|ce|pr|nd|sm|eu|gd|tb|dy|ho|er|tm|yb|lu|hf|"
    "w|os|ir|pt|au|pb|bi|th|u|r|a|ci|alpha)"
)

# These patterns match a name in lower case, with "_" for each run of punctuation.
_NEVER_A_LABEL = re.compile(
    # ids and row counters
    r"|(.*_)?ids?|(source|obj|star|target|spec)id|index|idx|level_0|unnamed.*|recno|seq|no|nr|"
    r"row(_?(num|number|id))?|"
    # positions
    r"(ra|dec?)_?(j?2000|j?2016|b?1950|icrs|deg|rad)?(_deg)?|ra[hms]|de[dms]|g(al)?_?(lon|lat)|"
    r"right_ascension|declination|"
    # signal-to-noise ratios, flags and errors
    r"(.*_)?(snr|s_?n|s2n|snrev)(_.*|\d)?|.*flags?(_.*)?|flag.*|e_.*|e(teff|logg|feh)|"
    r"(.*_)?(err|error|unc|uncertainty|ivar)(_.*)?|.+(err|error)"
)
_OBSERVATION = re.compile(
    r"(.*_)?(pm|pmra|pmdec?|plx|parallax|ruwe|dist|distance|r_(med|lo|hi))(_.*)?|"
    r"(.*_)?(h?rv|vrad|vlos|vhelio|radial_velocity)(_.*)?|.*mag(_.*)?|bp_rp|b_v|ebv|"
    r"(.*_)?(r?chi2?|chisq|sigma|sig|std|lower|upper|lo|hi)(_.*)?|"
    r"m?jd|epoch|exptime|airmass|n(obs|visits?|spec)|plate|fib(er|re)|field|hd|hip|[kte]ic|epic"
)
_OTHER_LABEL = re.compile(
    rf"(log_?)?(mass|age|radius|lum|luminosity|teff)(_(gyr|myr|msun|sun))?|v_?(mac|macro|micro|turb|"
    rf"broad|rot)|xi|metallicity|met|alpha|{_ELEMENT}_?(h|m|n|o|mg)|(a|log_?eps)_?{_ELEMENT}|"
    rf"{_ELEMENT}_?(i|ii|1|2)_?(fe|h)|numax|dnu|delta_?nu"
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


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """The name without case or punctuation, for comparing spellings."""
    return re.sub(r"[\W_]", "", name).lower().replace("\N{GREEK SMALL LETTER ALPHA}", "alpha")


def describe_label(name: str) -> Label:
    """Recognise a stellar parameter or an abundance ratio; any other label has no unit."""
    plain = "" if name.startswith("e_") else plain_name(name)
    if plain in _PARAMETERS:
        return _PARAMETERS[plain]
    if ratio := re.fullmatch(rf"({_ELEMENT})(fe)|(alpha)(m)", plain):
        over, under = (part.capitalize() for part in ratio.groups() if part)
        return Label("abundance", f"[{over}/{under}]", "dex", over)
    return Label("", name, "")


def label_names(names: Iterable[str]) -> list[str]:
    """Those of ``names`` that are not of an id, a counter, a position, S/N, a flag or an error."""
    return [
        name
        for name in names
        if describe_label(name).quantity or not _NEVER_A_LABEL.fullmatch(_words(name))
    ]


def names_a_label(name: str) -> bool:
    """Whether this is a usual name of something that a spectrum tells, such as ``age``."""
    return bool(describe_label(name).quantity or _OTHER_LABEL.fullmatch(_words(name)))


def names_an_observation(name: str) -> bool:
    """Whether this is a usual name of astrometry, photometry or a note on an observation."""
    words = _words(name)
    # VizieR's flags, limits, notes, counts, qualities and references have these prefixes.
    is_note = bool(re.match("[flnoqru]_", words)) and names_a_label(words[2:])
    return not names_a_label(name) and (is_note or bool(_OBSERVATION.fullmatch(words)))


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name[:100]).strip("_").lower()


def with_errors(names: Sequence[str]) -> list[str]:
    """The labels' columns, and then those of their errors."""
    return [*names, *(f"e_{name}" for name in names)]


def label_columns(names: Iterable[str]) -> list[str]:
    """Those of a clean table's columns that are not another's error."""
    names = list(names)
    return [name for name in names if not (name.startswith("e_") and name[2:] in names)]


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
    return describe_label(
        re.sub(r"^(e_)?(int_|obs_|noise_|plain_|predicted_|trend_|reference_)?", "", name)
    ).unit


def plain_column(columns: Iterable[object], name: str) -> str:
    """The column of a table of fits that holds the plain Cannon's value of a label."""
    return f"plain_{name}" if f"plain_{name}" in list(columns) else name
