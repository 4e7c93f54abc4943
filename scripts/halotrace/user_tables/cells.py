"""Columns of a user's table as numbers or as ids."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from halotrace.arrays import Floats
from halotrace.errors import DataError

MISSING = pa.array(["", "null", "nan", "na", "n/a", "#n/a", "none", "--", "-"])
SENTINELS = np.array([-9999.99, -9999.9, -9999, -999, -99.99], dtype=np.float32)
"""What catalogues write for a missing label."""
_NUMBER = r"^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:inf(inity)?))$"


def is_text(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def tidy(text: pa.Array) -> pa.Array:
    """Trimmed, with null for every spelling of a missing value."""
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.is_in(pc.utf8_lower(text), MISSING), None, text)


def to_numbers(column: pa.Array, name: str, *, decimal_comma: bool = False) -> Floats:
    """float64, with NaN where a value is missing."""
    if is_text(column):
        column = tidy(column)
        if _has_decimal_commas(column, decimal_comma):
            column = pc.replace_substring(column, ",", ".")
        column = pc.replace_substring(column, "\N{MINUS SIGN}", "-")
        row = pc.index(pc.match_substring_regex(column, _NUMBER), False).as_py()
        if row >= 0:
            raise DataError(
                f"'{column[row].as_py()[:40]}' in data row {row + 1} of the column '{name}' is not "
                "a number. Write numbers as 1234.5, and leave a missing one empty."
            )
    return np.array(pc.cast(column, pa.float64(), safe=False), dtype=float)


def _has_decimal_commas(text: pa.Array, expected: bool) -> bool:
    """Commas count if no value has a point, unless each could as well separate thousands."""
    commas = text.filter(pc.match_substring(text, ","))
    if not len(commas) or pc.any(pc.match_substring(text, ".")).as_py():
        return False
    thousands = pc.match_substring_regex(commas, r"^[-+]?[1-9]\d{0,2}(,\d{3})+$")
    return expected or not pc.all(thousands).as_py()


def to_ids(column: pa.Array, name: str) -> "pd.Series[Any]":
    """Nullable int64 if every id is a whole number, or else text. No id passes through a float."""
    if pa.types.is_floating(column.type):
        values = to_numbers(column, name)
        exact = 2.0 ** (np.finfo(column.type.to_pandas_dtype()).nmant + 1)
        if np.any((np.abs(values) >= exact) | (values % 1 > 0)):
            raise _rounded(name, f"{np.nanmax(values):.6g}")
        column = pa.array(values, from_pandas=True)
    elif is_text(column):
        column = pc.replace_substring_regex(
            tidy(column), r"^Gaia E?DR[34] +|^(\d{1,15})\.0$", r"\1"
        )
        rounded = pc.match_substring_regex(column, r"^\d+[.,]\d+([eE]\+?\d+)?$|^\d[eE]\+\d+$")
        if pc.any(rounded).as_py():
            raise _rounded(name, column.filter(rounded)[0].as_py())
        words = column.filter(pc.invert(pc.match_substring_regex(column, r"^-?\d{1,19}$")))
        if len(words):
            if pc.mean(pc.match_substring_regex(column, r"^\d{10,19}$")).as_py() > 0.5:
                raise DataError(
                    f"'{words[0].as_py()[:40]}' in '{name}' is not a number, as the other ids "
                    "are. Correct or remove that row."
                )
            return pd.Series(column.to_pandas(), dtype="str")
    ids = pd.Series(
        column.cast(pa.int64()).to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    )
    # A spreadsheet keeps 15 digits and writes zeros after them.
    long = ids[ids >= 10**18]
    if len(long) >= 3 and (long % 10**4 == 0).all() and long.nunique() >= 3:
        raise _rounded(name, long.iloc[0])
    return ids


def _rounded(name: str, example: object) -> DataError:
    return DataError(
        f"the ids in '{name}' have been rounded (one is {example}), as a spreadsheet or a float "
        "column does. Export the table again with its ids as 64-bit integers or as text."
    )


def mask_sentinels(stars: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The table with NaN for ``SENTINELS`` in the named columns."""
    return stars.assign(
        **{n: stars[n].mask(stars[n].astype(np.float32).isin(SENTINELS)) for n in names}
    )
