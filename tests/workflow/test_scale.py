"""Many files, files added later, and the paper's own size."""

import re
import time

import numpy as np
import pandas as pd
import pytest

from halotrace.cannon import train
from halotrace.tables.models import save_model
from halotrace.workflow.file_groups import FileGroups
from tests.support.toy import NAMES, toy_spectra
from tests.support.workflow import Run


def split(files, record, **options):
    parts = FileGroups(files, record, **{"size": 3, "shards": 4, "arms": False} | options)
    parts.save()
    return parts.by_number


def test_a_file_keeps_its_part_as_others_come_and_go(tmp_path):
    before = split([*"bcdefg"], tmp_path / "parts.json")
    after = split([*"abcdefg"], tmp_path / "parts.json")
    assert {number: after[number] for number in before} == before
    assert (after[2].files, [part.shards for part in after.values()]) == (["a"], [2, 2, 1])
    assert [part.files for part in split([*"abcd"], tmp_path / "parts.json").values()] == [
        [*"bcd"],
        ["a"],
    ]


def test_a_stars_arms_are_read_by_one_job(tmp_path):
    files = [f"{arm}/star{star}_{arm}.fits" for arm in ("blue", "red") for star in range(30)]
    for part in split(files, tmp_path / "parts.json", size=7, arms=True).values():
        assert set(pd.Series(part.files).str.extract(r"star(\d+)")[0].value_counts()) == {2}


def test_a_new_file_costs_only_its_own_jobs(tmp_path):
    labels, flux, error = toy_spectra(400)
    save_model(train(labels[:200], flux[:200], error[:200]), tmp_path / "model.parquet")
    (tmp_path / "spectra").mkdir()

    def add(name, rows, noise=1.0):
        np.savez(
            tmp_path / "spectra" / name,
            flux=flux[rows],
            flux_error=noise * error[rows],
            source_id=rows,
        )

    add("b", np.arange(200, 300), noise=2)
    settings = {
        "inputs": {"spectra": "spectra", "model": "model.parquet"},
        "inference": {"shards": 1},
    }
    run = Run(tmp_path, (settings,))
    run.snakemake("labels")
    made = {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/*/s[hu]*/0*.parquet")}
    add("a", np.arange(280, 400))
    assert "no training set" in run.snakemake("validation", check=False)
    run.snakemake("labels")
    assert len(made) == 2 and made == {path: path.stat().st_mtime_ns for path in made}
    found = run.table("cannon/labels").set_index("source_id").sort_index()
    assert found.index.tolist() == list(range(200, 400))
    assert found.loc[280:299, "snr"].to_numpy() == pytest.approx(
        np.median(flux / error, axis=1)[280:300], rel=1e-4
    )
    assert np.abs((found[NAMES] - labels[200:]) / labels.std()).to_numpy().mean() < 0.1
    assert found["flag_cannon"].mean() < 0.1


@pytest.mark.parametrize(
    ("files", "shards"), [(3400, 4), pytest.param(3400, 5000, marks=pytest.mark.acceptance)]
)
def test_thousands_of_files_make_few_jobs(tmp_path, files, shards):
    (tmp_path / "rvs").mkdir()
    for name in [
        *(f"rvs/RvsMeanSpectrum_{n:06d}-{n:06d}.csv.gz" for n in range(files)),
        "galah.fits",
        "gaia.fits",
    ]:
        (tmp_path / name).touch()
    start = time.perf_counter()
    inputs = {"spectra": "rvs", "reference": "galah.fits", "astrometry": "gaia.fits"}
    output = Run(tmp_path).snakemake("--dry-run", inputs=inputs, inference={"shards": shards})
    print(f"A dry run with {shards} shards: {time.perf_counter() - start:.1f} s")
    jobs = {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}
    assert jobs["store_spectra"] == 68
    assert max(shards, 68) <= jobs["infer_labels"] <= shards + 68


@pytest.mark.acceptance
@pytest.mark.parametrize("stars", [42_200, 422_000])
def test_the_papers_size_fits_in_memory(tmp_path, stars):
    """Making the larger mock takes a quarter of an hour, and 16 GB of disk."""
    run = Run(tmp_path, ({"mock": {"stars": stars, "reference_stars": 7600}},))
    run.snakemake("--until", "store_spectra", "mock_catalogues")
    start = time.perf_counter()
    run.snakemake("catalogue", "validation")
    print(f"{len(run.table('catalogue/stars')):,} giants: {time.perf_counter() - start:.0f} s")
    print(run.costs())
    assert run.costs()["peak_MB"].max() < 2000
