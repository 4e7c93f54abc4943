"""An open table, whose columns are found however their names are spelt and cleaned as read."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from halotrace.cleaning.astrometry import require_plausible_astrometry
from halotrace.cleaning.cells import as_arrow, to_text
from halotrace.cleaning.ids import to_ids, without_null_ids
from halotrace.cleaning.names import find_name, require_name
from halotrace.cleaning.quantities import clean_column, require_units_of_errors, unit_in_heading
from halotrace.cleaning.units import split_unit, tidy_unit
from halotrace.errors import DataError
from halotrace.labels import plain_name

log = logging.getLogger("halotrace")

FIRST_ROWS = 1000
row_limit: ContextVar[int | None] = ContextVar("row_limit", default=None)


@contextmanager
def first_rows_only() -> Iterator[None]:
    """Within this, tables end after ``FIRST_ROWS``, so that a reader can be tried quickly."""
    token = row_limit.set(FIRST_ROWS)
    try:
        yield
    finally:
        row_limit.reset(token)


@dataclass
class UserTable:
    """Use within ``files.reading``.

    ``fetch`` reads the cells of columns by their ``names``. ``units`` and ``notes`` are what the
    file says of each, and ``header`` what it says of the whole. ``headings`` has the file's own
    name for any column that has been renamed.
    """

    names: list[str]
    fetch: Callable[[Sequence[str]], Mapping[str, Any]]
    header: Mapping[str, Any] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)
    decimal_mark: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)

    def find(self, *options: str) -> str | None:
        return find_name(self.names, *options)

    def unit(self, name: str) -> str:
        return tidy_unit(self.units.get(name)) or split_unit(self.headings.get(name, name))[1]

    def peek(self, names: Sequence[str]) -> Mapping[str, Any]:
        """The first cells of these columns."""
        with first_rows_only():
            return self.fetch(names)

    def read(
        self,
        numbers: Mapping[str, str],
        ids: str | None = None,
        texts: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """The columns ``numbers`` (our name to the file's), cleaned, and ``ids`` as source_id.

        Ids and ``texts`` are nullable. ``units``, under our names, override the file's.
        """
        asked = dict.fromkeys([*numbers.values(), *(texts or {}).values()])
        missing = [name for name in asked if self.find(name) is None]
        if len(missing) > 1:
            raise DataError(
                f"there is no column {', '.join(map(repr, missing))}. "
                "Add them, or rename those meant."
            )
        found = {ours: require_name(self.names, theirs) for ours, theirs in numbers.items()}
        words = {ours: require_name(self.names, theirs) for ours, theirs in (texts or {}).items()}
        wanted = [*found.values(), *words.values(), *([] if ids is None else [ids])]
        cells = self.fetch(list(dict.fromkeys(wanted)))

        columns: dict[str, Any] = {}
        if ids is not None:
            columns["source_id"] = without_null_ids(to_ids(as_arrow(cells[ids]), ids))
            log.info("source_id from '%s'", self.headings.get(ids, ids))
        headings = {ours: self.headings.get(name, name) for ours, name in found.items()}
        stated = {
            ours: self.unit(name) or unit_in_heading(headings[ours], ours)
            for ours, name in found.items()
        }
        stated |= {ours: unit for ours, unit in (units or {}).items() if ours in found}
        require_units_of_errors(stated, headings)
        # The first rows of a sorted table can all be extreme, or lie in one strip of the sky.
        is_whole = row_limit.get() is None
        for ours, name in found.items():
            columns[ours] = clean_column(
                cells[name],
                ours,
                unit=stated[ours],
                heading=headings[ours],
                decimal_mark=self.decimal_mark,
                any_scale=not is_whole,
            )
        for ours, name in words.items():
            columns[ours] = to_text(as_arrow(cells[name]))
        table = pd.DataFrame(columns)
        if is_whole:
            require_plausible_astrometry(table, [n for n in stated if stated[n]], headings)
        return table

    def renamed(self, columns: Mapping[str, str]) -> "UserTable":
        """The table with our names for its ``columns``."""
        found = {ours: require_name(self.names, theirs) for ours, theirs in columns.items()}
        taken = {*map(plain_name, [*found, *found.values()])}
        others = [name for name in self.names if plain_name(name) not in taken]
        theirs = found | {name: name for name in others}

        def fetch(names: Sequence[str]) -> Mapping[str, Any]:
            cells = self.fetch(list(dict.fromkeys(theirs[name] for name in names)))
            return {name: cells[theirs[name]] for name in names}

        units = {ours: self.unit(name) for ours, name in theirs.items()}
        return replace(self, names=[*found, *others], fetch=fetch, units=units, headings=found)
