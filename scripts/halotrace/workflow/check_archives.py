"""Asking the archives for a little of each download, for the check before a run."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from halotrace.archives.client import Client
from halotrace.archives.files import size_of
from halotrace.archives.tap import open_query, run_query, sky_chunks
from halotrace.workflow.plan import Plan
from halotrace.workflow.sources import bulk_folder

_SAMPLED_FILES = 5


def archive_probes(
    plan: Plan, jobs: Sequence[Any], sizes: list[int]
) -> Iterator[Callable[[], None]]:
    """A call for each of the download ``jobs``. They add the bytes to come to ``sizes``."""
    client = Client.of_run(brief=True)

    def probe_file(url: str) -> None:
        sizes.append(size_of(client, url))

    def probe_table(settings: dict[str, Any]) -> None:
        session, query = open_query(settings, brief=True)
        # A small piece of sky keeps the probe quick.
        near = sky_chunks(query.key, [(0, 0)]) if query.key.endswith("source_id") else []
        run_query(session, query.url, query.adql(1, *near))

    def probe_bulk(names: list[str]) -> None:
        """Each file is stored once more, in about as many bytes."""
        some = names[:: max(len(names) // _SAMPLED_FILES, 1)]
        base = plan.config.spectra_url.rstrip("/")
        total = sum(size_of(client, f"{base}/{name}") for name in some)
        missing = sum(not (bulk_folder(plan.config) / name).exists() for name in names)
        sizes.append(total * (len(names) + missing) // len(some))

    bulk = []
    for job in jobs:
        settings = job.params.settings
        if job.params.kind == "spectra":
            bulk += settings["checksums"]
        elif job.params.kind == "file":
            yield partial(probe_file, settings["url"])
        else:
            yield partial(probe_table, settings)
    if bulk:
        yield partial(probe_bulk, bulk)
