"""A run's files as the report finds them, and the parts that it is made of."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from halotrace.tables.parquet import read_metadata, read_table


class NotCurrentError(LookupError):
    """A section needs a file that this run has not made."""


@dataclass(frozen=True)
class Results:
    """The ``files`` that belong to this run's inputs, settings and code. No other is ever read.

    ``captions`` has the file of each figure's caption, and ``benchmarks`` the timings of the jobs
    that are done. ``finished`` says that every job is.
    """

    folder: Path
    files: frozenset[Path]
    captions: Mapping[Path, Path]
    benchmarks: Sequence[Path]
    finished: bool

    @classmethod
    def of_jobs(
        cls, folder: Path, jobs: Sequence[Mapping[str, Any]], current: Collection[str] | None
    ) -> "Results":
        """From ``lineage.trace_jobs``, and the files that are up to date if not all are."""
        asked = [file for job in jobs for file in job["outputs"]]
        files = {
            file for file in asked if (current is None or file in current) and Path(file).exists()
        }
        done = [job for job in jobs if files.intersection(job["outputs"])]
        captions = {Path(png): Path(text) for job in done for png, text in job["captions"].items()}
        return cls(
            folder,
            frozenset(map(Path, files)),
            dict(sorted(captions.items())),
            list(filter(Path.exists, (Path(job["benchmark"]) for job in done))),
            finished=current is None or len(files) == len(asked),
        )

    def has(self, *names: str) -> bool:
        return all(self.folder / f"{name}.parquet" in self.files for name in names)

    def path(self, name: str) -> Path:
        if not self.has(name):
            raise NotCurrentError(name)
        return self.folder / f"{name}.parquet"

    def table(self, name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return read_table(self.path(name), columns)

    def about(self, name: str) -> dict[str, Any]:
        return read_metadata(self.path(name))

    def drawn(self, *patterns: str) -> list[Path]:
        figures = [path for path in self.captions if path in self.files]
        return [path for pattern in patterns for path in figures if path.match(f"{pattern}.png")]


@dataclass
class Section:
    """``beside`` has rows of a quantity, this run's value and the published one."""

    title: str
    mock: bool = False
    findings: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    beside: list[tuple[str, str, str]] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: list[Path] = field(default_factory=list)
