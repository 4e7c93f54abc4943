"""Star identifiers: their values, and which column holds them."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from halotrace.cleaning.cells import as_arrow, is_text, tidy_words, to_numbers, to_text
from halotrace.cleaning.names import find_name
from halotrace.errors import DataError
from halotrace.labels import names_a_label, plain_name

SURE_ID_NAMES = (
    "source_id", "gaia_dr3_id", "gaiadr3_source_id", "gaiaedr3_source_id", "dr3_source_id",
    "gaia_id",
)  # fmt: skip
_CATALOGUE_ID_NAMES = (
    "source", "star_id", "id", "gaia_dr3", "gaia_edr3", "gaia_source_id", "source_id_dr3",
    "edr3_source_id", "source_ids", "star_ids", "ids", "apogee_id", "designation", "tmass_id",
    "sobject_id", "target_id", "object_id", "obj_id",
)  # fmt: skip
_STAR_NAMES = ("cname", "star_name", "name", "names", "star", "object", "target")
ID_NAMES = (*SURE_ID_NAMES, *_CATALOGUE_ID_NAMES, *_STAR_NAMES)
"""The usual names of a column of ids, in order of preference."""

SUMMARY_ROW = r"(?i)^ *((grand |sub)?totals?|sum|means?|average|avg|median|stdev|count):? *$"
_ROUNDED = r"^\d+[.,]\d+([eE]\+?\d+)?$|^\d[eE]\+\d+$"

Peek = Callable[[Sequence[str]], Mapping[str, Any]]
"""Gives the first cells of the named columns."""


def without_release(ids: pa.Array, releases: str = "[34]") -> pa.Array:
    """Text ids without the "Gaia DR3 " of a designation. ``releases`` matches the number."""
    return pc.replace_substring_regex(ids, rf"(?i)^Gaia[ _]*E?DR{releases}[ _]+", "")


def to_ids(column: pa.Array, name: str) -> "pd.Series[Any]":
    """Nullable int64 if every id is a whole number, or else text. No id passes through a float."""
    if pa.types.is_floating(column.type):
        values = to_numbers(column, name)
        exact = 2.0 ** (np.finfo(column.type.to_pandas_dtype()).nmant + 1)
        if np.any(np.abs(values) >= exact) or np.any(values % 1 > 0):
            raise _rounded(name, f"{np.nanmax(values):.6g}")
        column = pa.array(values, from_pandas=True)
    elif is_text(column):
        column = pc.replace_substring_regex(
            without_release(tidy_words(column)), r"^(\d{1,15})\.0+$", r"\1"
        )
        words = column.filter(pc.invert(pc.match_substring_regex(column, r"^-?\d{1,19}$")))
        if len(words):
            _require_names(words, column, name)
            return pd.Series(column.to_pandas(), dtype="str")
    try:
        column = column.cast(pa.int64())
    except pa.ArrowInvalid:
        # SDSS's ids can exceed 2^63.
        return to_text(column)
    ids = pd.Series(column.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get))
    # A spreadsheet keeps 15 digits and writes zeros after them.
    long = ids[ids >= 10**18]
    if len(long) >= 3 and (long % 10**4 == 0).all() and long.nunique() >= 3:
        raise _rounded(name, long.iloc[0])
    return ids


def without_null_ids(ids: "pd.Series[Any]") -> "pd.Series[Any]":
    """Catalogues write -9999 for a star that has no id, and 0 or -1 among Gaia's."""
    if ids.dtype != "Int64":
        return ids
    null = ids.isin([-999, -9999, -99999, np.iinfo(np.int64).min])
    if (ids > 10**10).any():
        null |= ids.isin([0, -1, -99, 999_999])
    return ids.mask(null)


def _require_names(words: pa.Array, column: pa.Array, name: str) -> None:
    """Refuse ``words``, the ids that are not whole numbers, if they are not names of stars."""
    rounded = words.filter(pc.match_substring_regex(words, _ROUNDED))
    if len(rounded):
        raise _rounded(name, rounded[0].as_py())
    summaries = words.filter(pc.match_substring_regex(words, SUMMARY_ROW))
    if len(summaries):
        raise DataError(f"'{summaries[0].as_py()}' in '{name}' is not a star. Remove that row.")
    if pc.mean(pc.match_substring_regex(column, r"^\d{10,19}$")).as_py() > 0.5:
        raise DataError(
            f"'{words[0].as_py()[:40]}' in '{name}' is not a number, as the other ids are. "
            "Correct or remove that row."
        )


def _rounded(name: str, example: object) -> DataError:
    return DataError(
        f"the ids in '{name}' have been rounded (one is {example}), as a spreadsheet or a float "
        "column does. Export the table again with its ids as 64-bit integers or as text."
    )


def find_id_column(names: Sequence[str], peek: Peek | None = None) -> str | None:
    """The first column with one of ``ID_NAMES``.

    With ``peek``, a column of a few repeated values (a survey's name, say) is passed over, and one
    that only counts the rows yields to a catalogue's ids.
    """
    if peek is None:
        return find_name(names, *ID_NAMES)
    if sure := find_name(names, *SURE_ID_NAMES):
        return sure
    options = (*_CATALOGUE_ID_NAMES, *_STAR_NAMES)
    found = {option: name for option in options if (name := find_name(names, option))}
    cells = peek(list(found.values())) if found else {}
    counter = None
    for option, name in found.items():
        values = _as_text(cells[name])
        # Spectra may be numbered as the counter is. If names repeat, though, it counts visits.
        if counter and option in _STAR_NAMES and values.is_unique:
            continue
        # These words have other meanings, whereas an id may well repeat for each visit.
        most_repeats = 2 if option in ("source", *_STAR_NAMES) else 10
        if len(values) >= 4 and len(values) >= most_repeats * values.nunique():
            continue
        if not counts_rows(values):
            return name
        counter = counter or name
    return counter


def possible_id_columns(names: Sequence[str], peek: Peek) -> list[str]:
    """Those of ``names`` that hold a different name or whole number for nearly every row,
    and are not named as a measurement."""
    possible = []
    measured = re.compile(r"(?i)e_|.*(err|snr|s/n|flag)")
    names = [name for name in names if name and not (names_a_label(name) or measured.match(name))]
    for name, cells in (peek(names) if names else {}).items():
        values = _as_text(cells)
        has_fractions = values.str.fullmatch(r"[-+]?\d*[.,]\d+([eE].*)?|.*\d[eE][-+]\d+").any()
        distinct = values.nunique() > max(1, (0.5 if is_named_as_id(name) else 0.9) * len(values))
        if distinct and not has_fractions and not counts_rows(values):
            possible.append(name)
    return possible


def is_named_as_id(name: str) -> bool:
    return bool(re.search(r"(ids?|names?)\d*$|sourceid|^gaia(e?dr\d)?$", plain_name(name)))


def counts_rows(values: "pd.Series[str]") -> bool:
    """Whether a column's text runs 0, 1, 2... or 1, 2, 3..."""
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(dtype=float)
    return len(numbers) > 1 and numbers[0] in (0, 1) and bool(np.all(np.diff(numbers) == 1))


def _as_text(cells: Any) -> "pd.Series[str]":
    """The filled cells; none for a column of arrays."""
    if getattr(cells, "ndim", 1) != 1 or pa.types.is_nested((column := as_arrow(cells)).type):
        return pd.Series([], dtype="str")
    text = to_text(column).dropna()
    return text[~text.str.startswith(("[", "("))]
