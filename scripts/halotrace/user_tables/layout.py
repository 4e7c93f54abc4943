"""Where a text table starts, and what separates its fields."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from halotrace.cleaning.cells import MISSING_WORDS
from halotrace.cleaning.ids import ID_NAMES
from halotrace.cleaning.units import looks_like_unit, tidy_unit
from halotrace.errors import DataError
from halotrace.labels import plain_name
from halotrace.tables.files import Source

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
COMMENT = r"^\s*#(N?$|[^N]|N[^/])"
"""Any line that starts with #, but for a spreadsheet's #N/A."""
FILLER = r'^[-=+:,;|"\s]*$'
"""A blank line, an empty row, or a rule under the header."""
MAX_LINES_ABOVE_HEADER = 10_000
_SAMPLE_LINES = 50
_SAMPLE_CHARACTERS = 200_000
_ARRAY = re.compile(r"[(\[] *[\w.+-]{0,30},[^)\]]*(?:[)\]]|$)")
_STAR_NAME = re.compile(r"\S{0,12} ?[-+\d][-+\d .]*\w?")
_ID_NAMES = frozenset(map(plain_name, ID_NAMES))

Line = tuple[int, str]
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Layout:
    """``comments`` are the ``#`` lines among the ``skipped_lines`` above the first row."""

    delimiter: str
    names: list[str]
    skipped_lines: int
    comments: list[str]
    first_row: list[str]
    units: list[str] = field(default_factory=list)
    decimal_mark: str = ""
    commented_rows: int = 0
    """The comments between the column names and the first row."""

    @property
    def is_ecsv(self) -> bool:
        return _is_ecsv(self.comments)

    def describe(self) -> str:
        units = f" Units: {', '.join(self.units)}." if self.units else ""
        mark = " Numbers have decimal commas." if self.decimal_mark == "," else ""
        return (
            f"{len(self.names)} columns, separated by {DELIMITERS[self.delimiter]}, with rows from "
            f"line {self.skipped_lines + 1}.{units}{mark}"
        )


def fixed_width_format(source: Source) -> str:
    """astropy's name for the format, ``cds`` or ``ipac``, if the text is in either."""
    lines = [line for _, line in islice(_iter_lines(source), 200) if line.strip()]
    if any(line.lower().startswith("byte-by-byte description") for line in lines):
        return "cds"
    # IPAC's header has bars, and its rows have none.
    barred = [line.startswith("|") for line in lines if not line.startswith("\\")]
    return "ipac" if barred and barred[0] and not all(barred) and "|" not in lines[-1] else ""


def find_layout(source: Source) -> Layout:
    """Find the delimiter, the column names and any units, past comments, titles and blanks."""
    comments: list[Line] = []
    lines: list[Line] = []
    ruled: set[int] = set()
    characters = 0
    for number, line in _iter_lines(source):
        if re.match(COMMENT, line):
            comments.append((number, line.lstrip()[1:].rstrip("\n")))
        elif re.match(FILLER, line):
            if "--" in line:
                ruled.add(number - 1)
        else:
            characters += len(line)
            # Array cells can be longer than the csv module allows, and only their start matters.
            lines.append((number, _ARRAY.sub("[", line.rstrip("\n"))))
        if len(lines) == _SAMPLE_LINES or (len(lines) > 2 and characters > _SAMPLE_CHARACTERS):
            break
    if not lines:
        raise DataError("the file holds no table. Download or export it again.")
    for delimiters in _possible_delimiters([text for _, text in comments]):
        # Under a heading such as "Star name", a space is part of each name.
        if delimiters == " " and any(plain_name(line) in _ID_NAMES for _, line in lines[:3]):
            continue
        layouts = filter(
            None, (_try_delimiter(sign, lines, comments, ruled) for sign in delimiters)
        )
        if layout := max(layouts, key=lambda found: len(found.names), default=None):
            return layout
    if not any(any(_split(line, ",")[1:]) for _, line in lines[-2:]):
        return _one_column(lines, comments)
    raise DataError(
        "found no row of column names with as many fields as the rows below it. "
        "If the file is not truncated, add such a row."
    )


def _is_ecsv(comments: Sequence[str]) -> bool:
    return bool(comments) and comments[0].strip().startswith("%ECSV")


def _possible_delimiters(comments: Sequence[str]) -> tuple[str, ...]:
    """Spaces come last, since a table with any other delimiter may have them in its cells."""
    if _is_ecsv(comments) and not any(text.strip().startswith("delimiter:") for text in comments):
        return " ", ","
    return ",;\t|", " "


def _iter_lines(source: Source) -> Iterator[Line]:
    with io.TextIOWrapper(source.open(), encoding="utf-8-sig") as text:
        yield from enumerate(islice(text, MAX_LINES_ABOVE_HEADER))


def _one_column(lines: Sequence[Line], comments: Sequence[Line]) -> Layout:
    """A list of ids, which may have a title and a heading above it."""
    rows = [_split(line, ",") for _, line in lines]
    cells = [row[0] for row in rows]
    headings = [n for n, cell in enumerate(cells) if _names_ids(cell)]
    long_ids = [n for n, cell in enumerate(cells) if re.fullmatch(r"(Gaia.*\D)?\d{10,19}", cell)]
    if headings:
        first = headings[0] + 1
    elif long_ids and not any(map(_STAR_NAME.fullmatch, cells[: long_ids[0]])):
        first = long_ids[0]
    else:
        first = 0 if _STAR_NAME.fullmatch(cells[0]) or _has_numbers(cells[0].split()) else 1
    above = [text for _, text in comments]
    if first == len(rows):
        return Layout(",", rows[-1], lines[-1][0] + 1, above, [])
    names = [cells[first - 1] if first else "source_id", *rows[first][1:]]
    return Layout(",", names, lines[first][0], above, rows[first])


def _try_delimiter(
    delimiter: str, lines: Sequence[Line], comments: Sequence[Line], ruled: Collection[int]
) -> Layout | None:
    """``ruled`` are the numbers of the lines that have a line of dashes under them."""
    rows = [(number, _split(line, delimiter)) for number, line in lines]
    widths = Counter(len(row) for _, row in rows)
    # Lines of a title may outnumber the rows of a short table.
    width = max(widths, key=lambda count: widths[count] if count > 1 else 0)
    if width < 2 or (widths[width] < 2 and len(rows) > 1 and len(rows[0][1]) != width):
        return None
    start = next(number for number, row in rows if len(row) == width)
    # ECSV's comments are its description, which is read apart.
    plain_comments = [] if _is_ecsv([text for _, text in comments]) else comments
    remarks = [(number, _split(text, delimiter)) for number, text in plain_comments]
    remarks = [(number, row) for number, row in remarks if len(row) == width]
    above = [(number, row) for number, row in remarks if number < start]
    full = [(number, row) for number, row in rows if len(row) == width]
    is_viziers = _has_viziers_units(full, ruled)
    header = full[0] if is_viziers else _find_header(full, above)
    if header is None:
        return None
    below = [(number, row) for number, row in rows if number > header[0]]
    if below and not any(len(row) == width for _, row in below) and len(rows) > 2:
        return None
    near = [row for number, row in remarks if abs(number - header[0]) <= 2]
    units = next((row for row in near if row != header[1] and _are_units(row, below)), [])
    if is_viziers or (below and _are_units(below[0][1], below[1:])):
        units = below.pop(0)[1]
    _require_no_rows_above([row for number, row in rows if number < header[0]], below, width)
    skipped = below[0][0] if below else rows[-1][0] + 1
    return Layout(
        delimiter,
        header[1],
        skipped,
        [text.rstrip() for number, text in comments if number < skipped],
        below[0][1] if below else [],
        units,
        _decimal_mark([cell for _, row in below for cell in row], delimiter),
        sum(header[0] < number < skipped and row != units for number, row in remarks),
    )


def _has_viziers_units(rows: Sequence[Row], ruled: Collection[int]) -> bool:
    """VizieR writes a line of names, a line of units, however unusual, and a line of dashes."""
    if len(rows) < 2:
        return False
    number, cells = rows[1]
    follows_names = number == rows[0][0] + 1 and not _has_ids(rows[1:2])
    return follows_names and number in ruled and not _has_numbers(cells)


def _find_header(rows: Sequence[Row], commented: Sequence[Row]) -> Row | None:
    """Among rows and comments of the table's width. A title can have that width too."""
    headers = [row for row in commented if _is_header(row[1]) and not _are_units(row[1], rows)]
    first = rows[0][1]
    if headers and not _is_header(first) and _has_numbers(first) and not _has_ids(rows[1:2]):
        return headers[-1]
    headers = [*headers[-1:], *(row for row in rows if _is_header(row[1]))]
    # A row that names an id column is the surest. Over rows of text, a comment may be that row.
    plain = [row for row in headers if row[0] >= rows[0][0]]
    named = [row for row in plain[:3] if _has_ids([row])]
    if not any(_has_numbers(row) for _, row in rows):
        named += [row for row in headers[:1] if _has_ids([row])]
    # Of two rows of words above the numbers, the first is a title, unless the second has units.
    if len(plain) == 2 and plain == list(rows[:2]) and len(rows) > 2:
        lower = plain[1][1]
        has_gaps = any(cell.lower() in MISSING_WORDS for cell in lower)
        if not has_gaps and not _are_units(lower, rows[2:]):
            plain.reverse()
    return next(iter(named + plain), None)


def _require_no_rows_above(above: Sequence[list[str]], below: Sequence[Row], width: int) -> None:
    """A line with numbers where the rows have theirs is a row, and not a title."""

    def numbers(row: Sequence[str]) -> list[bool]:
        return [_has_numbers([cell]) for cell in row]

    for row in above:
        is_like_rows = not below or numbers(row) == numbers(below[0][1])
        if len(row) == width and all(row) and _has_numbers(row) and is_like_rows:
            raise DataError(
                f"the row that starts '{row[0][:40]}' lies above the column names. Move it below "
                "them, or start it with #."
            )


def _has_ids(rows: Sequence[Row]) -> bool:
    return any(plain_name(name) in _ID_NAMES for _, row in rows if _is_header(row) for name in row)


def _names_ids(cell: str) -> bool:
    return plain_name(cell) in _ID_NAMES or bool(re.fullmatch(r"(?i)\w+[_ ](ids?|names?)", cell))


def _is_header(row: Sequence[str]) -> bool:
    """Bars may start and end each row, and pandas leaves the first name empty."""
    named = sum(map(bool, row))
    enough = named > len(row) / 2 or (not row[0] and all(row[1:-1]) and named > 0)
    return enough and not _has_numbers(row)


def _are_units(row: Sequence[str], below: Sequence[Row]) -> bool:
    """Whether a row has units, and no numbers, over the columns that hold numbers."""
    rows = [cells for _, cells in below if len(cells) == len(row)]
    over_numbers = [
        cell
        for column, cell in enumerate(row)
        if tidy_unit(cell)
        and cell.lower() not in MISSING_WORDS
        and any(re.fullmatch(r"[-+.,: \deE]*\d\.?", cells[column]) for cells in rows)
    ]
    known = sum(map(looks_like_unit, over_numbers))
    return not _has_numbers(row) and known > 0 and known >= len(over_numbers) / 2


def _has_numbers(row: Sequence[str]) -> bool:
    return any(
        re.fullmatch(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?|[-+]?(?i:inf(inity)?)", cell)
        for cell in row
    )


def _decimal_mark(cells: Sequence[str], delimiter: str) -> str:
    """The mark that some number has where it cannot be a thousands separator."""
    thousands = r"[-+]?[1-9]\d{0,2}([.,]\d{3})+"
    decimals = (re.fullmatch(r"[-+]?\d+([.,])\d+([eE][-+]?\d+)?", cell) for cell in cells)
    marks = {found[1] for found in decimals if found and not re.fullmatch(thousands, found[0])}
    if len(marks) == 1:
        return marks.pop()
    has_commas = any(re.fullmatch(r"[-+]?\d+,\d+", cell) for cell in cells)
    return "," if delimiter == ";" and has_commas and not marks else ""


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = line.replace("\t", " ")
    fields = csv.reader([line.strip(" ")[:100_000]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(fields, [])]
