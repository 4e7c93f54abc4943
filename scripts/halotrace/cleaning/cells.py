"""A column's cells as numbers or as text, with every kind of missing cell made plain."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from halotrace.arrays import Floats
from halotrace.errors import DataError

MISSING_WORDS = (
    "", "null", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "none", "indef", "\\n", "masked",
    "-", "--", "---", "...", "\N{HORIZONTAL ELLIPSIS}", "\N{EN DASH}", "\N{EM DASH}",
)  # fmt: skip
_NUMBER = r"^[-+]?((\d+\.?\d*|\.\d+)([eEdD][-+]?\d+)?|(?i:inf(inity)?))$"
_SEXAGESIMAL = (
    r"^(?P<sign>[-+]?) *(?P<whole>\d{1,3})[ :hd°]+(?P<minutes>[0-5]?\d(?:\.\d*)?)"
    r"(?:[ :m']+(?P<seconds>[0-6]?\d(?:\.\d*)?))?[ms'\"]?$"
)


def as_arrow(cells: Any) -> pa.Array:
    """A column from NumPy, pandas, astropy or Arrow, with masked cells as nulls and no unit."""
    if isinstance(cells, pd.Series | pd.Index):
        cells = cells.to_numpy() if isinstance(cells.dtype, np.dtype) else cells.array
    if isinstance(cells, pd.api.extensions.ExtensionArray):
        cells = pa.array(cells)
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if isinstance(cells, pa.Array):
        column = cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
    else:
        column = _from_numpy(cells)
    is_bytes = column.type in (pa.binary(), pa.large_binary(), pa.string_view())
    if is_bytes or pa.types.is_fixed_size_binary(column.type):
        return pc.utf8_rtrim(column.cast(pa.string()), "\0")
    return column


def _from_numpy(cells: Any) -> pa.Array:
    # NumPy would make floats of a list of ids that has a NaN in it.
    values = np.asarray(cells, dtype=object if isinstance(cells, list | tuple) else None)
    if values.ndim != 1:
        raise DataError(f"a column has cells of shape {values.shape[1:]}. Give each one value.")
    mask = np.array(np.broadcast_to(getattr(cells, "mask", False), values.shape))
    if values.dtype.kind == "S":
        values = np.char.decode(values, "utf-8")
    if values.dtype.kind != "O":
        return pa.array(values.astype(values.dtype.newbyteorder("=")), mask=mask)
    mask |= pd.isna(values) | np.array([value is np.ma.masked for value in values], dtype=bool)
    try:
        return pa.array(values, mask=mask)
    except (pa.ArrowException, OverflowError):
        # Numbers and text are mixed.
        return pa.array(values.astype(str), mask=mask)


def is_text(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def tidy(text: pa.Array) -> pa.Array:
    """Trimmed, with null for every spelling of a missing value."""
    text = pc.utf8_trim_whitespace(text)
    missing = pc.is_in(pc.utf8_lower(text), pa.array(MISSING_WORDS))
    is_sodium = pc.equal(text, "Na")
    return pc.if_else(pc.and_not(missing, is_sodium), None, text)


def tidy_words(text: pa.Array) -> pa.Array:
    """``tidy``, with plain spaces for the no-break ones that copying from a web page leaves."""
    return tidy(pc.replace_substring(text, "\N{NO-BREAK SPACE}", " "))


def to_text(column: pa.Array) -> "pd.Series[str]":
    return pd.Series(tidy_words(column.cast(pa.string())).to_pandas(), dtype="str")


def to_numbers(column: pa.Array, name: str, *, decimal_mark: str = "") -> Floats:
    """float64, with NaN where a value is missing.

    ``decimal_mark`` is the point or comma that the rest of a text table uses, if that is known.
    """
    if is_text(column):
        column = tidy(column)
        if decimal_mark != ",":
            with suppress(pa.ArrowInvalid):
                return np.array(column.cast(pa.float64()), dtype=float)
        column = pc.replace_substring(column, "\N{MINUS SIGN}", "-")
        column = _with_decimal_points(column, name, decimal_mark)
        row = pc.index(pc.match_substring_regex(column, _NUMBER), False).as_py()
        if row >= 0:
            raise DataError(
                f"'{column[row].as_py()[:40]}' in data row {row + 1} of the column '{name}' is not "
                "a number. Write numbers as 1234.5, and leave a missing one empty."
            )
        # Fortran writes 1.5D+03.
        column = pc.replace_substring(pc.ascii_lower(column), "d", "e")
    try:
        return np.array(pc.cast(column, pa.float64(), safe=False), dtype=float)
    except pa.ArrowNotImplementedError:
        raise DataError(f"the column '{name}' holds {column.type}. Give it numbers.") from None


def _with_decimal_points(text: pa.Array, name: str, decimal_mark: str) -> pa.Array:
    """Decimal commas become points. A mark that could as well separate thousands is refused."""
    points = text.filter(pc.match_substring(text, "."))
    if decimal_mark == "," and _could_be_thousands(points, r"\."):
        raise DataError(
            f"'{points[0].as_py()}' in the column '{name}' is not a number as the other columns "
            "write them, with decimal commas. Save the table without thousands separators."
        )
    if len(points):
        return text
    commas = text.filter(pc.match_substring(text, ","))
    if decimal_mark != "," and _could_be_thousands(commas, ","):
        return text
    return pc.replace_substring(text, ",", ".")


def _could_be_thousands(text: pa.Array, mark: str) -> bool:
    pattern = rf"^[-+]?[1-9]\d{{0,2}}({mark}\d{{3}})+$"
    return bool(pc.all(pc.match_substring_regex(text, pattern)).as_py())


def from_sexagesimal(column: pa.Array) -> Floats | None:
    """Hours or degrees, if every cell that is filled is written like ``-15:56:14.9``."""
    if not is_text(column):
        return None
    text = pc.replace_substring(tidy(column), "\N{MINUS SIGN}", "-")
    if not pc.all(pc.match_substring_regex(text, _SEXAGESIMAL)).as_py():
        return None
    sign, *parts = pc.extract_regex(text, _SEXAGESIMAL).flatten()
    whole, minutes, seconds = (to_numbers(part, "angle") for part in parts)
    size = whole + minutes / 60 + np.nan_to_num(seconds) / 3600
    return np.where(pc.equal(sign, "-").fill_null(False), -size, size)
