"""Delimited text as people and archives save it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

import pyarrow as pa
import pyarrow.csv

from halotrace.errors import DataError
from halotrace.tables.files import Source

DELIMITERS = ",;\t| "
MAX_LINES_ABOVE_HEADER = 10_000
BLOCK_BYTES = 2**23


@dataclass(frozen=True)
class Layout:
    """Where a text table starts. ``comments`` are the ``#`` lines above it, as in ECSV."""

    delimiter: str
    names: list[str]
    skipped_lines: int
    comments: list[str]
    first_row: list[str]


def find_layout(source: Source) -> Layout:
    """Find the delimiter and the row of column names, past any comments, titles and blanks."""
    comments: list[str] = []
    lines: list[tuple[int, str]] = []
    with io.TextIOWrapper(source.open(), encoding="utf-8-sig") as text:
        for number, line in enumerate(islice(text, MAX_LINES_ABOVE_HEADER)):
            if line.startswith("#"):
                comments += [] if lines else [line[1:].rstrip()]
            elif line.strip(DELIMITERS + '"\n'):
                lines.append((number, line.rstrip("\n")))
            if len(lines) == 12:
                break
    if not lines:
        raise DataError("the file holds no table. Download or export it again.")
    # A wrong delimiter can pass a data row off as the header, so the earliest header wins.
    for delimiters in (DELIMITERS.strip(" "), " "):
        layouts = filter(None, (_try_delimiter(sign, lines, comments) for sign in delimiters))
        if layout := min(layouts, key=lambda found: found.skipped_lines, default=None):
            return layout
    rows = [_split(line, ",") for _, line in lines]
    if not any(any(row[1:]) for row in rows):
        return _one_column(lines, rows, comments)
    raise DataError(
        "found no row of column names with as many fields as the rows below it. "
        "If the file is not truncated, add such a row."
    )


def _one_column(
    lines: Sequence[tuple[int, str]], rows: list[list[str]], comments: list[str]
) -> Layout:
    """A list starts at its first line that looks like an id, or else below its first line."""
    like_ids = [bool(re.match(r"\d|Gaia E?DR\d \d", row[0])) for row in rows]
    words = len(list(takewhile(lambda like: not like, like_ids)))
    # Among names that are words, one that starts with a digit is no sign of a title above it.
    first = words if words <= 1 or (words < len(rows) and rows[words][0][:10].isdecimal()) else 1
    if first == len(rows):
        return Layout(",", rows[0], lines[0][0] + 1, comments, [])
    names = [rows[first - 1][0] if first else "source_id", *rows[first][1:]]
    return Layout(",", names, lines[first][0], comments, rows[first])


def _try_delimiter(
    delimiter: str, lines: Sequence[tuple[int, str]], comments: list[str]
) -> Layout | None:
    rows = [_split(line, delimiter) for _, line in lines]
    for index, ((number, _), row) in enumerate(zip(lines, rows, strict=True)):
        below = rows[index + 1] if index + 1 < len(rows) else []
        if len(row) < 2 or (len(below) != len(row) and (below or index)):
            continue
        if _is_header(row):
            return Layout(delimiter, row, number + 1, comments, below)
        commented = _split(comments[-1], delimiter) if comments else []
        if len(commented) == len(row) and _is_header(commented):
            return Layout(delimiter, commented, number, comments, row)
    return None


def _is_header(row: Sequence[str]) -> bool:
    named = [name for name in row if name]
    return len(named) > len(row) / 2 and not any(map(_is_number, named))


def _is_number(field: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", field))


def _split(line: str, delimiter: str) -> list[str]:
    # Array cells can be longer than the csv module allows, and only their start matters here.
    line = re.sub(r'"([(\[])[^"]*"', r"\1", line.strip(" "))[:100_000]
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [field.strip() for field in fields]


def iter_text(source: Source, layout: Layout, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """The named columns as strings, in blocks."""
    unique = [f"{index}" for index in range(len(layout.names))]
    wanted = [unique[layout.names.index(name)] for name in names]
    with source.open() as stream:
        body = stream if layout.delimiter != " " else io.BytesIO(_squeeze(stream.read()))
        if not layout.first_row:
            return
        reader = pyarrow.csv.open_csv(
            body,
            pyarrow.csv.ReadOptions(
                skip_rows=layout.skipped_lines,
                column_names=unique,
                block_size=BLOCK_BYTES,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.delimiter, invalid_row_handler=_skip_filler),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
            ),
        )
        for batch in reader:
            yield batch.rename_columns(list(names))


def _squeeze(text: bytes) -> bytes:
    return re.sub(rb"(?m)^ +| +(?= |\r?$)", b"", text)


def _skip_filler(row: pyarrow.csv.InvalidRow) -> str:
    filler = not row.text.strip(DELIMITERS) or row.text.startswith("#")
    return "skip" if filler else "error"
