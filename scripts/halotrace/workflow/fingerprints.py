"""Rerunning a step when a file that it reads is replaced.

Snakemake notices only a newer date, and mv, cp -p, rsync and unzip all keep an older one.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from halotrace.workflow.plan import Plan
from halotrace.workflow.sources import DOWNLOADS, is_download, named_files

WHOLE_BYTES = 10**6
"""Smaller files are read whole. Snakemake has the same limit for its own checksums."""
END_BYTES = 2**14
MAX_OPENED = 32
"""A job with more files, such as one for each star, goes by their sizes and dates alone."""


def track_input_files(rules: Iterable[Any], plan: Plan) -> None:
    """Give each step a fingerprint, in ``params``, of its inputs that no rule makes."""
    made = (f"{plan.results}{os.sep}", f"{DOWNLOADS}{os.sep}")
    # What the config names may lie in those folders too.
    named = list(named_files(plan.config).values())
    for collection, where in plan.spectra.items():
        if where not in ("mock", "archive"):
            groups = plan.parts[collection].by_number.values()
            named += [file for group in groups for file in group.files]
    own = {file for file in named if file.startswith(made) and not is_download(file, plan.config)}

    def fingerprint_of(rule: Any) -> Callable[[Any], str | Path]:
        # Snakemake would not track the result of a function that took ``input``.
        def of_job(wildcards: Any) -> str | Path:
            inputs = map(str, rule.expand_input(dict(wildcards.items()))[0])
            files = [file for file in inputs if file in own or not file.startswith(made)]
            # Nor does it track a Path, which spares earlier releases' downloads a second fetch.
            return fingerprint(files) if files else Path()

        return of_job

    for rule in rules:
        if rule.input and rule.params.get("script"):
            rule.set_params(files=fingerprint_of(rule))


def fingerprint(files: Sequence[str]) -> str:
    """A digest that changes with the files' content, without reading much of a large one."""
    digest = hashlib.sha256()
    for path in filter(Path.is_file, map(Path, files)):
        status = path.stat()
        digest.update(f"{status.st_size}\n".encode())
        is_known = len(files) <= MAX_OPENED and _add_content(digest, path, status.st_size)
        if not is_known:
            digest.update(f"{status.st_mtime_ns}\n".encode())
    return digest.hexdigest()[:16]


def _add_content(digest: Any, path: Path, size: int) -> bool:
    """Add the file, or its two ends, and return whether that stands for all of it."""
    with path.open("rb") as file:
        if size <= WHOLE_BYTES:
            digest.update(file.read())
            return True
        digest.update(file.read(END_BYTES))
        file.seek(-END_BYTES, os.SEEK_END)
        digest.update(file.read())
    # These end with checksums of their content.
    return path.suffix.lower() in (".gz", ".npz")
