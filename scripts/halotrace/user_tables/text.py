"""The rows of delimited text. Only comments and empty rows are passed over."""

import io
import logging
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from halotrace.cleaning.ids import SUMMARY_ROW
from halotrace.errors import DataError
from halotrace.tables.files import Source
from halotrace.user_tables.columns import row_limit
from halotrace.user_tables.layout import COMMENT, FILLER, Layout

log = logging.getLogger("halotrace")

BLOCK_BYTES = 2**23


def iter_text(source: Source, layout: Layout, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """The named columns as strings, in blocks."""
    if not layout.first_row:
        return
    wanted = [layout.names.index(name) for name in names]
    comments = layout.commented_rows
    ragged = []

    def skip_filler(row: pyarrow.csv.InvalidRow) -> str:
        nonlocal comments
        if re.match(COMMENT, row.text):
            comments += 1
        elif not re.match(FILLER, row.text):
            ragged.append(row)
            return "error"
        return "skip"

    # The names in the file may repeat. Columns that are not wanted need not be UTF-8.
    types = {f"{n}": pa.string() if n in wanted else pa.binary() for n in range(len(layout.names))}
    reading = pyarrow.csv.ReadOptions(
        skip_rows=layout.skipped_lines,
        column_names=list(types),
        block_size=BLOCK_BYTES,
        use_threads=False,
    )
    parsing = pyarrow.csv.ParseOptions(delimiter=layout.delimiter, invalid_row_handler=skip_filler)
    converting = pyarrow.csv.ConvertOptions(column_types=types)
    with source.open() as stream:
        body = io.BytesIO(_squeeze(stream.read())) if layout.delimiter == " " else stream
        try:
            for batch in pyarrow.csv.open_csv(body, reading, parsing, converting):
                _require_closed_quotes(batch, layout)
                _require_no_summary(batch[0])
                is_comment = np.array(pc.match_substring_regex(batch[0], COMMENT))
                comments += is_comment.sum()
                unwanted = is_comment | _are_empty(batch)
                rows = batch.select(wanted).rename_columns(list(names))
                yield rows.filter(~unwanted) if unwanted.any() else rows
        except pa.ArrowInvalid:
            if not ragged:
                raise
            raise DataError(
                f"the row '{ragged[0].text[:60]}' has {ragged[0].actual_columns} fields, and the "
                f"header {len(layout.names)}. If the file is not truncated, correct that row or "
                "start it with #."
            ) from None
    if comments and row_limit.get() is None:
        log.warning(
            "%s: %d lines among the rows start with #, and are left out", source.name, comments
        )


def _squeeze(text: bytes) -> bytes:
    """One space between fields, and none at either end of a line."""
    return re.sub(rb"(?<![^\r\n]) | (?![^\r\n])", b"", re.sub(rb"[ \t]{2,}|\t", b" ", text))


def _are_empty(batch: pa.RecordBatch) -> np.typing.NDArray[np.bool_]:
    empty = np.ones(len(batch), dtype=bool)
    for cells in batch.columns:
        empty &= np.asarray(pc.match_substring_regex(cells, r"^(\s*|[-=]{4,})$"))
        if not empty.any():
            break
    return empty


def _require_no_summary(first_cells: pa.Array) -> None:
    summaries = first_cells.filter(pc.match_substring_regex(first_cells, SUMMARY_ROW))
    if len(summaries):
        word = summaries.cast(pa.string())[0].as_py().strip()
        raise DataError(f"the row '{word}' sums up the others. Remove it, or start it with #.")


def _require_closed_quotes(batch: pa.RecordBatch, layout: Layout) -> None:
    """A quotation mark that is never closed takes the rows below it into its cell."""
    for cells, first in zip(batch.columns, layout.first_row, strict=False):
        # Arrays are nearly all of a file of spectra, and their reader checks them.
        if first.startswith(("[", "(")):
            continue
        text = cells.buffers()[2]
        if text is None or not np.any(np.frombuffer(text, np.uint8) == ord("\n")):
            continue
        for cell in cells.filter(pc.match_substring(cells, "\n")).cast(pa.binary()).to_pylist():
            lines = cell.decode(errors="replace").strip(" ").split("\n")
            signs = [line.count(layout.delimiter) for line in lines]
            # A note may run over several lines too, but not with the fields of whole rows.
            in_row = len(layout.names) - 1
            if in_row in signs[1:] or sum(signs) == in_row * (len(lines) - 1):
                raise DataError(
                    f"a quotation mark before '{lines[0][:40]}' is not closed, and hides the rows "
                    "below it. Close it or remove it."
                )
