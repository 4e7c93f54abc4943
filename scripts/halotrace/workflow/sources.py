"""The files that a config means."""

from math import ceil
from pathlib import Path

from halotrace.archives.gaia_bulk import IDS_PER_PIXEL, LISTING, may_hold, parse_listing, split_sky
from halotrace.config.models import Config
from halotrace.errors import ConfigError
from halotrace.tables.formats import find_spectra_files

MOCK_STARS_PER_FILE = 3000
DOWNLOADS = "resources/downloads"


def bulk_folder(config: Config) -> Path:
    return Path(DOWNLOADS, f"rvs_{config.gaia.release}")


def list_archive(config: Config) -> dict[str, str]:
    """The name and MD5 of each bulk file. The list is fetched once, since the DAG needs it."""
    listing = bulk_folder(config) / LISTING
    if not listing.exists():
        from halotrace.archives.client import Client
        from halotrace.archives.files import download

        client = Client.of_run(brief=True)
        download(client, f"{config.spectra_url.rstrip('/')}/{LISTING}", listing, progress=False)
    return parse_listing(listing)


def list_files(where: str | list[str], config: Config) -> list[str]:
    if where == "mock":
        spans = split_sky(ceil(config.mock.stars / MOCK_STARS_PER_FILE))
        return [f"<results>/mock/rvs/RvsMeanSpectrum_{a:06d}-{b:06d}.csv.gz" for a, b in spans]
    if where == "archive":
        return [f"{bulk_folder(config)}/{name}" for name in list_archive(config)]
    if isinstance(where, str) and is_download(where, config):
        return [where]
    files = list(map(str, find_spectra_files(where)))
    if odd := [name for name in files if "{" in name or "}" in name]:
        raise ConfigError(f"{odd[0]}: Snakemake cannot track a name with braces. Rename it.")
    return files


def limit_files(files: list[str], only: int | str | None) -> list[str]:
    """The first ``only`` files, or those that can hold a star of the list ``only``."""
    if not isinstance(only, str):
        return files[:only]
    from halotrace.surveys.lists import read_ids

    ids = read_ids(only)["source_id"]
    if ids.dtype != "int64":
        return files
    pixels = sorted(set(ids // IDS_PER_PIXEL))
    kept = [file for file in files if may_hold(file, pixels)]
    if files and not kept:
        raise ConfigError(f"{only}: no file of spectra can hold these ids. Check their release.")
    return kept


def is_download(path: str, config: Config) -> bool:
    """Whether a rule fetches this file when it is missing."""
    names = [*config.archives.files, *(f"{name}.parquet" for name in config.archives.queries)]
    return path in [f"{DOWNLOADS}/{name}" for name in names]


def named_files(config: Config) -> dict[str, str]:
    """Every table that the config names, by its key."""
    files = dict(config.input_files())
    if config.inputs.model:
        # Nothing is trained, so the reference labels are not read.
        files.pop("inputs.reference", None)
    return files
