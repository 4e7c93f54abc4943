import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from halotrace.archives.client import Client
from halotrace.archives.files import download, download_all
from halotrace.archives.gaia_bulk import parse_listing, split_sky
from halotrace.archives.tap import Query, download_table, id_chunks, log_in, run_query, sky_chunks
from halotrace.errors import ArchiveError
from tests.support.archives import Archive, serving

CLIENT = Client(connections=3, attempts=5, first_wait_s=0.001, timeout_s=20, page_rows=5000)
CONTENT = np.random.default_rng(0).bytes(600_000)
MD5 = hashlib.md5(CONTENT).hexdigest()


def with_file(**options):
    archive = Archive(**options)
    archive.files["/a.csv.gz"] = CONTENT
    return serving(archive)


def test_a_download_outlasts_faults_and_resumes(tmp_path):
    with with_file(faults=[429, 503, "corrupt", "drop"]) as archive:
        download(CLIENT, f"{archive.url}/a.csv.gz", tmp_path / "a.csv.gz", MD5)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]
    assert 0 < int(archive.requests[-1][1]["Range"][6:-1]) <= len(CONTENT) // 2


@pytest.mark.parametrize(
    ("name", "checksum", "faults", "cause"),
    [
        ("a.csv.gz", "0" * 32, [], "checksum"),
        ("b", None, [], "404"),
        ("a.csv.gz", MD5, [503] * 99, "503"),
    ],
)
def test_a_failed_download_leaves_no_file(tmp_path, name, checksum, faults, cause):
    with with_file(faults=faults) as archive, pytest.raises(ArchiveError, match=f"{name}.*{cause}"):
        download(CLIENT, f"{archive.url}/{name}", tmp_path / name, checksum)
    assert not list(tmp_path.iterdir())
    assert len(archive.requests) <= CLIENT.attempts


@pytest.mark.parametrize(
    ("held", "requests"), [(CONTENT, 0), (CONTENT[:50], 1)], ids=["sound", "cut"]
)
def test_only_a_damaged_bulk_file_is_fetched_again(tmp_path, held, requests):
    (tmp_path / "a.csv.gz").write_bytes(held)
    with with_file() as archive:
        download_all(CLIENT, archive.url, {"a.csv.gz": MD5}, tmp_path)
    assert (len(archive.requests), (tmp_path / "a.csv.gz").read_bytes()) == (requests, CONTENT)


def test_the_listing_names_only_bulk_files_in_its_folder(tmp_path):
    names = ["Rvs_000000-000001.csv.gz", "../up.csv.gz", "/root.csv.gz", "_disclaimer.txt"]
    (tmp_path / "sums").write_text("".join(f"{MD5}  {name}\r\n" for name in names))
    assert parse_listing(tmp_path / "sums") == {names[0]: MD5}


def fetch(archive, table, tmp_path, chunks=(None,), key="source_id", select="*"):
    archive.add_table("gaiadr3.stars", table)
    with serving(archive):
        query = Query(f"{archive.url}/tap", select, "gaiadr3.stars", None, key)
        download_table(CLIENT, query, chunks, tmp_path / "stars.parquet")
    assert [path.name for path in tmp_path.iterdir()] == ["stars.parquet"]
    return pd.read_parquet(tmp_path / "stars.parquet").rename(columns=str.lower)


@pytest.mark.parametrize(
    "options", [{"row_cap": 64}, {"faults": [503, "drop", 429]}, {"slow_above": 2000}]
)
def test_a_table_arrives_whole_and_exact(tmp_path, options):
    ids = np.random.default_rng(1).integers(1, 6_917_528_997_577_384_320, 500)
    # Keys that repeat across the end of a page must lose no row, and gain none.
    table = pd.DataFrame({"source_id": np.repeat(np.sort(ids), 2), "ruwe": [1.5, np.nan] * 500})
    found = fetch(Archive(**options), table, tmp_path, sky_chunks("source_id", split_sky(3)))
    pd.testing.assert_frame_equal(found, table)


def test_missing_ids_are_simply_absent(tmp_path):
    table = pd.DataFrame({"source_id": 2**62 + np.arange(950)})
    asked = id_chunks("source_id", pd.Series(2**62 + np.arange(1000)))
    assert fetch(Archive(row_cap=300), table, tmp_path, asked).equals(table)


def test_a_text_key_stays_text(tmp_path):
    table = pd.DataFrame({"name": ["a", "b' OR 'x'='x", "c", "d"]})
    assert fetch(Archive(row_cap=2), table, tmp_path, key="name")["name"].tolist() == [
        *table["name"]
    ]


def test_a_refused_query_says_why(tmp_path):
    with pytest.raises(ArchiveError, match=r"no such column: wrong.*archives\.queries"):
        fetch(Archive(), pd.DataFrame({"source_id": [1]}), tmp_path, select="wrong")


def test_a_failed_login_shows_no_credentials(monkeypatch):
    monkeypatch.setenv("GAIA_USER", "vera")
    monkeypatch.setenv("GAIA_PASSWORD", "wrong")
    with serving(Archive()) as archive, pytest.raises(ArchiveError, match="login failed") as error:
        log_in(CLIENT, f"{archive.url}/login")
    assert "vera" not in str(error.value)
    assert "wrong" not in str(error.value)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(("brief", "requests"), [(False, 5), (True, 4)])
def test_a_busy_service_is_asked_as_often_as_the_config_says(status, brief, requests):
    with serving(Archive(faults=[status] * 99)) as archive, pytest.raises(ArchiveError):
        run_query(replace(CLIENT, brief=brief), f"{archive.url}/tap", "SELECT TOP 1 * FROM stars")
    assert len(archive.requests) == requests


def test_a_file_that_changed_upstream_is_not_spliced(tmp_path):
    path = tmp_path / "a.csv.gz"
    with with_file(faults=["drop", *[503] * CLIENT.attempts]) as archive:
        with pytest.raises(ArchiveError):
            download(CLIENT, f"{archive.url}/a.csv.gz", path)
        archive.files["/a.csv.gz"] = CONTENT[::-1]
        download(CLIENT, f"{archive.url}/a.csv.gz", path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [CONTENT[::-1]]
