"""Files over HTTP, resumed where they broke off and checked before they get their name."""

import hashlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path

from requests import RequestException
from tqdm import tqdm

from halotrace.archives.client import Client, Transient

_PLAIN = {"Accept-Encoding": "identity"}
_ALGORITHMS = {32: "md5", 64: "sha256"}


def download(
    client: Client, url: str, path: Path, checksum: str | None = None, *, progress: bool = True
) -> None:
    """``checksum`` is an MD5 or a SHA-256. Unfinished bytes wait beside ``path``, hidden."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Bytes from another address are no start for this one.
    source = hashlib.sha256(url.encode()).hexdigest()[:8]
    partial = path.with_name(f".partial.{source}.{path.name}")

    def attempt() -> None:
        while not _extend(client, url, partial, progress):
            pass
        if checksum and not _matches(partial, checksum):
            partial.unlink()
            _version_file(partial).unlink(missing_ok=True)
            raise Transient(f"the download does not have the checksum {checksum}")

    client.persist(attempt, url)
    partial.replace(path)
    _version_file(partial).unlink(missing_ok=True)


def download_all(client: Client, base: str, checksums: Mapping[str, str], folder: Path) -> None:
    """The named files under the address ``base``. Those already there and sound are kept."""

    def fetch(name: str) -> None:
        if not ((folder / name).exists() and _matches(folder / name, checksums[name])):
            download(
                client, f"{base.rstrip('/')}/{name}", folder / name, checksums[name], progress=False
            )

    with ThreadPoolExecutor(client.connections) as pool:
        list(tqdm(pool.map(fetch, checksums), folder.name, len(checksums), unit="file"))


def size_of(client: Client, url: str) -> int:
    """In bytes; zero if the server does not say."""

    def ask() -> int:
        with client.session.get(url, headers=_PLAIN, stream=True) as response:
            response.raise_for_status()
            return int(response.headers.get("Content-Length", 0))

    return client.persist(ask, url)


def _extend(client: Client, url: str, partial: Path, progress: bool) -> bool:
    """Whether the file is now whole. A break costs an attempt only if it gained nothing."""
    held = partial.stat().st_size if partial.exists() else 0
    version_file = _version_file(partial)
    headers = dict(_PLAIN)
    if held:
        headers["Range"] = f"bytes={held}-"
        if version_file.exists():
            # If its file has changed meanwhile, the server then sends the whole of the new one.
            headers["If-Range"] = version_file.read_text()
    with client.session.get(url, headers=headers, stream=True) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            partial.unlink()
            return False
        response.raise_for_status()
        start = held if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        if not start:
            _remember_version(response.headers, version_file)
        size = start + int(response.headers.get("Content-Length", 0))
        name = partial.name.split(".", 3)[3]
        bar = tqdm(None, name, size, initial=start, unit="B", unit_scale=True, disable=not progress)
        with partial.open("ab" if start else "wb") as file, bar:
            try:
                for block in response.iter_content(2**16):
                    bar.update(file.write(block))
            except RequestException:
                if file.tell() <= held:
                    raise
                return False
    return True


def _version_file(partial: Path) -> Path:
    return partial.with_name(f"{partial.name}.version")


def _remember_version(headers: Mapping[str, str], file: Path) -> None:
    """Keep the ETag, or else the date. RFC 9110 allows no weak ETag in ``If-Range``."""
    tag = headers.get("ETag", "")
    version = tag if tag.startswith('"') else headers.get("Last-Modified")
    if version:
        file.write_text(version)
    else:
        file.unlink(missing_ok=True)


def _matches(path: Path, checksum: str) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, _ALGORITHMS[len(checksum)]).hexdigest() == checksum.lower()
