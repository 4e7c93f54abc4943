"""The check before any job: every missing file, column and mismatch at once, and the disk."""

import shutil
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from halotrace.errors import DataError, HalotraceError
from halotrace.workflow.plan import Plan
from halotrace.workflow.sources import is_download, list_files, named_files


def require_files(plan: Plan) -> None:
    """Snakemake would stop at the first missing file. This names them all, and any other fault."""
    config = plan.config
    problems = [
        f"{file}: there is no such file. Correct {key}."
        for key, file in named_files(config).items()
        if not Path(file).exists() and not is_download(file, config)
    ]
    problems = problems or _failures([lambda: plan.parts])
    if not problems:
        return
    from halotrace.workflow.check_inputs import table_trials

    own = [where for where in plan.spectra.values() if where not in ("mock", "archive")]
    problems += _failures(partial(list_files, where, config) for where in own)
    _report(problems + _failures(table_trials(plan, named_files(config).values())))


def start_run(plan: Plan, jobs: Collection[Any]) -> str:
    """Try the inputs and archives that ``jobs`` will use, and record which files each one reads.

    Returns a note of the disk space needed.
    """
    inputs = {str(file) for job in jobs for file in job.input}
    outputs = {str(file) for job in jobs for file in job.output}
    stored = [job for job in jobs if job.params.get("kind") == "store"]
    own = [file for job in stored for file in job.input.files if file not in outputs]
    sizes = [sum(Path(file).stat().st_size for file in own)]
    problems = []
    if own or inputs & {*named_files(plan.config).values()}:
        from halotrace.workflow.check_inputs import spectra_trials, table_trials

        trials = [*table_trials(plan, inputs - outputs), *spectra_trials(plan, {*own})]
        problems += _failures(trials)
    fetching = [job for job in jobs if job.resources.get("download")]
    if fetching:
        from halotrace.workflow.check_archives import archive_probes

        problems += _failures(archive_probes(plan, fetching, sizes))
    needed = sum(sizes) / 1e9
    free = shutil.disk_usage(".").free / 1e9
    note = f"Downloads and stored spectra need about {needed:.1f} GB, and {free:.1f} GB are free."
    if needed > free:
        problems.append(f"{note} Make room, or choose another folder with -d.")
    _report(problems)
    for parts in plan.parts.values():
        parts.save()
    return note


def _failures(trials: Iterable[Callable[[], object]]) -> list[str]:
    found = []
    for trial in trials:
        try:
            trial()
        except HalotraceError as error:
            found.append(str(error))
    return found


def _report(problems: list[str]) -> None:
    if problems:
        lines = (f"  - {problem}" for problem in dict.fromkeys(problems))
        raise DataError("\n".join(["The inputs are not ready:", *lines]))
