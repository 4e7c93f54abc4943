"""A run's files as the report finds them, and the parts that it is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from halotrace.tables.parquet import read_metadata, read_table


@dataclass(frozen=True)
class Results:
    """``figures`` are the PNG files that the config asks for, which need not exist yet."""

    folder: Path
    figures: Sequence[str]

    def has(self, *names: str) -> bool:
        return all((self.folder / f"{name}.parquet").exists() for name in names)

    def table(self, name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return read_table(self.folder / f"{name}.parquet", columns)

    def about(self, name: str) -> dict[str, Any]:
        return read_metadata(self.folder / f"{name}.parquet")

    def drawn(self, *patterns: str) -> list[Path]:
        paths = [Path(figure) for figure in self.figures]
        return [
            p for pattern in patterns for p in paths if p.match(f"{pattern}.png") and p.exists()
        ]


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
