"""A catalogue as the CDS takes it: fixed-width text, and a ReadMe that describes its bytes."""

import io
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from astropy.table import MaskedColumn

from halotrace.parallel import blocks
from halotrace.tables.columns import describe_columns
from halotrace.tables.files import writing
from halotrace.tables.fits import described_table
from halotrace.tables.parquet import Metadata

_DECIMALS = {"RA": 9, "DEC": 9, "e_RA": 12, "e_DEC": 12}
_FIELD = re.compile(r"^ *(\d+)(?:- *(\d+))? +([AIF])[\d.]+ ", re.MULTILINE)


def write_cds(frame: pd.DataFrame, data: Path, readme: Path, title: str, about: Metadata) -> None:
    """astropy's writer makes the ReadMe. It would take an hour over a survey's rows, so it is given
    those that set each column's width and range, and all are then printed in its layout."""
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), "int8"))
    floats = [str(name) for name, kind in frame.dtypes.items() if kind.kind == "f"]
    frame = frame.assign(
        **{n: frame[n].where(np.isfinite(frame[n])) for n in floats if np.isinf(frame[n]).any()}
    )
    decimals = {name: _DECIMALS.get(str(name), 4) for name in floats}
    table = described_table(
        frame.iloc[_extreme_rows(frame)], about["units"], describe_columns(frame)
    )
    for name, digits in decimals.items():
        values = frame[name].fillna(0)
        width = max(len(f"{value:.{digits}f}") for value in (values.min(), values.max()))
        table[name] = MaskedColumn(table[name], mask=np.isnan(table[name]))
        table[name].format = f"{width}.{digits}f"
    for column in table.itercols():
        # The CDS has no fractional powers.
        if column.unit and any(power % 1 for power in column.unit.powers):
            column.unit, column.description = None, f"{column.description} ({column.unit})"
    text = io.StringIO()
    with warnings.catch_warnings(action="ignore"):
        table.write(text, format="ascii.mrt")
    header = "\n".join(text.getvalue().splitlines()[: -len(table)])
    title = "MOCK DATA. " * about["mock"] + f"{title}, from halotrace {about['version']}"
    header = header.replace("Title:", f"Title: {title}", 1).replace("table.dat", data.name)
    layout, end = "", 0
    for name, (first, last, kind) in zip(table.colnames, _FIELD.findall(header), strict=True):
        width = int(last or first) - int(first) + 1
        field = {"A": f"%-{width}s", "I": f"%{width}d", "F": f"%{width}.{decimals.get(name)}f"}[
            kind
        ]
        layout, end = layout + " " * (int(first) - 1 - end) + field, int(last or first)
    with writing(data) as scratch, scratch.open("w") as file:
        for rows in blocks(len(frame), 10_000):
            lines = (layout % row for row in frame[rows].itertuples(index=False, name=None))
            file.write(re.sub(r"(?<!\S)nan(?!\S)", "   ", "\n".join(lines)) + "\n")
    with writing(readme) as scratch:
        scratch.write_text(header + "\n")


def _extreme_rows(frame: pd.DataFrame) -> list[int]:
    rows = {0}
    for _, column in frame.items():
        size = column.str.len() if column.dtype == "str" else column
        rows.add(int(size.isna().argmax()))
        if size.notna().any():
            rows |= {int(size.argmin()), int(size.argmax())}
    return sorted(rows)
