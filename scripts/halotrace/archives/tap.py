"""Tables from TAP services, whole, whatever their row caps are."""

import hashlib
import os
import shutil
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import requests
from pyvo.dal import AsyncTAPJob, DALQueryError, DALServiceError
from tqdm import tqdm
from urllib3.exceptions import HTTPError

from halotrace.archives.client import BUSY, Client, Transient
from halotrace.archives.gaia_bulk import IDS_PER_PIXEL
from halotrace.cleaning.cells import as_arrow
from halotrace.cleaning.names import require_name
from halotrace.errors import ArchiveError, DataError
from halotrace.parallel import blocks
from halotrace.tables.files import writing

_LEAST_PAGE = 500
_LONGEST_JOB_S = 2 * 3600

CONE_ARCSEC = 10.0
"""Room for 16 years of a proper motion of 560 mas/yr."""


@dataclass(frozen=True)
class Query:
    """The fields are those of an entry of the config's ``archives.queries``."""

    url: str
    select: str
    tables: str
    where: str | None
    key: str

    def adql(self, rows: int, *conditions: str | None) -> str:
        """The first ``rows`` rows that meet the conditions, in the order of the key."""
        met = " AND ".join(f"({condition})" for condition in (self.where, *conditions) if condition)
        where = f" WHERE {met}" if met else ""
        return f"SELECT TOP {rows} {self.select} FROM {self.tables}{where} ORDER BY {self.key}"


class QueryFailed(ArchiveError):
    """The service refused the query, or gave up on it."""


def log_in(client: Client, url: str) -> None:
    """Start a Gaia session, if ``GAIA_USER`` and ``GAIA_PASSWORD`` are set."""
    form = {"username": os.environ.get("GAIA_USER"), "password": os.environ.get("GAIA_PASSWORD")}
    if all(form.values()):
        # A redirect could carry the password to another host.
        reply = client.persist(lambda: client.session.post(url, form, allow_redirects=False), url)
        if reply.status_code != 200:
            raise ArchiveError(
                f"{url}: the login failed (HTTP {reply.status_code}). Correct GAIA_USER and "
                "GAIA_PASSWORD, or unset them."
            )


def download_table(client: Client, query: Query, chunks: Sequence[str | None], path: Path) -> int:
    """Write the rows that meet each condition in ``chunks``, and return their number.

    Pages wait in a hidden folder beside ``path``, so a broken download resumes.
    """
    cache = path.with_name(f".pages.{path.name}")

    def fetch(chunk: str | None) -> list[tuple[Path, int]]:
        return list(_iter_pages(client, query, chunk, cache, client.page_rows))

    with ThreadPoolExecutor(client.connections) as pool:
        done = tqdm(pool.map(fetch, chunks), path.name, len(chunks), unit="chunk")
        pages = [page for pages in done for page in pages]
    schemas = [pq.read_schema(file) for file, _ in pages]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    with writing(path) as scratch, pq.ParquetWriter(scratch, schema) as writer:
        for file, rows in pages:
            writer.write_table(pq.read_table(file)[:rows].cast(schema))
    shutil.rmtree(cache)
    return sum(rows for _, rows in pages)


def run_query(client: Client, url: str, adql: str) -> pa.Table:
    def attempt() -> Any:
        try:
            top_rows = int(adql.split()[2])
            job = AsyncTAPJob.create(url, adql, maxrec=top_rows, session=client.session)
            job.run().wait(timeout=_LONGEST_JOB_S).raise_if_error()
            table = job.fetch_result().to_table()
            client.session.delete(job.url, allow_redirects=False)
        except DALQueryError as error:
            raise QueryFailed(
                f"{url}: {str(error)[:300]} The query was: {adql[:600]}. "
                "Correct it under archives.queries, or name a local copy under 'inputs'."
            ) from None
        # A reply that breaks off shows as a fault of the connection or of its XML.
        except (DALServiceError, HTTPError, ValueError) as error:
            if getattr(error, "code", None) in BUSY:
                raise requests.HTTPError(str(error)) from None
            raise Transient(str(error)) from None
        return table

    with warnings.catch_warnings(action="ignore"):
        table = client.persist(attempt, url)
    return pa.table(
        {name: as_arrow(table[name]) for name in table.colnames if table[name].ndim == 1}
    )


def literal(value: object) -> str:
    """A number or a text as ADQL."""
    return "'{}'".format(value.replace("'", "''")) if isinstance(value, str) else str(value)


def _iter_pages(
    client: Client, query: Query, chunk: str | None, cache: Path, rows: int
) -> Iterator[tuple[Path, int]]:
    """Each page's file, and how many of its rows count.

    A service may cut a result short without a word, and at any length. So each page starts again
    at the last key of the one before, and only a page with no further key ends the table.
    """
    start = None
    while True:
        name = hashlib.sha256(f"{query} {chunk} {start}".encode()).hexdigest()
        file = cache / f"{name}.parquet"
        if not file.exists():
            try:
                page = run_query(client, query.url, query.adql(rows, chunk, start))
            except QueryFailed:
                # A smaller page may finish within the service's time limit.
                rows //= 4
                if rows < _LEAST_PAGE:
                    raise
                continue
            with writing(file) as scratch:
                pq.write_table(page, scratch)
        key = require_name(pq.read_schema(file).names, query.key)
        keys = pq.read_table(file, columns=[key])[key]
        earlier = pc.index(keys, keys[-1]).as_py() if len(keys) else 0
        yield file, earlier or len(keys)
        if not earlier:
            return
        start = f"{query.key} >= {literal(keys[-1].as_py())}"


def open_query(settings: Mapping[str, Any], *, brief: bool = False) -> tuple[Client, Query]:
    """From ``Downloads.query``, and logged in where that applies."""
    client = Client.of_run(brief=brief)
    if settings["login_url"]:
        log_in(client, settings["login_url"])
    return client, Query(**settings["query"])


def sky_chunks(key: str, pixels: Iterable[Iterable[int]]) -> list[str | None]:
    """For inclusive ranges of level-8 HEALPix pixels."""
    return [
        f"{key} >= {first * IDS_PER_PIXEL} AND {key} < {(last + 1) * IDS_PER_PIXEL}"
        for first, last in pixels
    ]


def cone_chunks(stars: pd.DataFrame) -> list[str | None]:
    cones = [
        "1 = CONTAINS(POINT('ICRS', ra, dec), "
        f"CIRCLE('ICRS', {ra:.6f}, {dec:.6f}, {CONE_ARCSEC / 3600:.6f}))"
        for ra, dec in stars[["ra", "dec"]].dropna().sort_values("dec").to_numpy()
    ]
    if not cones:
        raise DataError("No Gaia-ESO star passes the cut on [Fe/H]. Loosen halo.cuts.gaia_eso.")
    return [" OR ".join(cones[rows]) for rows in blocks(len(cones), 200)]


def id_chunks(key: str, ids: "pd.Series[int]") -> list[str | None]:
    if ids.dtype != "int64" or ids.empty:
        raise DataError("its ids are not Gaia's. Correct them, or its entry in gaia.ids.")
    listed = ids.drop_duplicates().sort_values().astype(str).tolist()
    return [f"{key} IN ({', '.join(listed[rows])})" for rows in blocks(len(listed), 2000)]
