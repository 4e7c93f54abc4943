"""One Snakemake job as a script sees it: named files, settings, a log and provenance."""

import errno
import logging
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from halotrace import __version__
from halotrace.errors import HalotraceError
from halotrace.parallel import ordered_sums
from halotrace.tables.parquet import read_metadata, read_table, write_table

log = logging.getLogger("halotrace")

INHERITED = ("orbits", "reference_members")
"""Notes in the metadata that hold for everything made from a file."""


@dataclass(frozen=True)
class Job:
    """``inputs`` maps each name to its files: none, one or many."""

    rule: str
    inputs: Mapping[str, list[str]]
    output: Mapping[str, str]
    params: Mapping[str, Any]
    wildcards: Mapping[str, str]
    log: str

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.params.get("settings", {}))

    def path(self, name: str) -> str:
        (path,) = self.inputs[name]
        return path

    def read(self, name: str) -> pd.DataFrame:
        return read_table(self.path(name))

    def read_if_given(self, name: str) -> pd.DataFrame | None:
        return self.read(name) if self.inputs[name] else None

    def metadata(self, name: str) -> dict[str, Any]:
        return read_metadata(self.path(name))

    def write(
        self, name: str, table: pd.DataFrame, units: Mapping[str, str] | None = None, **notes: Any
    ) -> None:
        """Write an output with the job's provenance, and ``notes``, in its metadata."""
        write_table(table, self.output[name], {**self.provenance, **notes}, units)

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """The version, the seed, the settings of this and all earlier steps, and mock or not."""
        paths = (path for paths in self.inputs.values() for path in paths)
        earlier = [read_metadata(path) for path in paths if path.endswith(".parquet")]
        steps = {
            rule: used for about in earlier for rule, used in about.get("settings", {}).items()
        }
        seeds = [about.get("seed") for about in (self.settings, *earlier)]
        notes = {key: about[key] for about in earlier for key in INHERITED if key in about}
        return {
            **notes,
            "version": __version__,
            "mock": any(about.get("mock") for about in (self.params, *earlier)),
            "seed": next((seed for seed in seeds if seed is not None), None),
            "settings": steps | ({self.rule: self.settings} if self.settings else {}),
        }


def run_job(main: Callable[[Job], None], snakemake: Any) -> None:
    """Run a script's ``main``. A fault in the input ends it with a message and no traceback."""
    logging.basicConfig(filename=snakemake.log[0], filemode="w", format="%(message)s")
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)
    job = Job(
        snakemake.rule,
        {name: [at] if isinstance(at, str) else list(at) for name, at in snakemake.input.items()},
        dict(snakemake.output.items()),
        dict(snakemake.params.items()),
        dict(snakemake.wildcards.items()),
        snakemake.log[0],
    )
    try:
        with ordered_sums():
            main(job)
    except HalotraceError as error:
        log.error("Error: %s", error)
        sys.exit(f"\nError in {job.rule}: {error}\n")
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            sys.exit(f"\nError in {job.rule}: the disk is full. Make room, and run again.\n")
        log.exception("Unexpected error")
        raise
