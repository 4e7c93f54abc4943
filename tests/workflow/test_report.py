"""The report, one star's sheet, and the other ways of starting the workflow."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from halotrace.figures.star import orbit_path
from halotrace.orbits.tabulate import tabulate
from halotrace.tables.parquet import read_metadata
from tests.support.survey import ROOT
from tests.support.workflow import Run, assert_same_results, toy_run


def test_the_report_holds_every_figure_and_the_headlines(small_run):
    results = small_run.folder / "results"
    page, figures = (results / "report.html").read_text(), list(results.glob("figures/*.png"))
    assert page.count("data:image/png;base64") == len(figures) > 20
    assert all(figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF") for figure in figures)
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    findings = page[page.index("Findings") : page.index("Warnings")]
    assert findings.count(">Mock<") == findings.count("<li>") == 10
    assert f"{len(small_run.table('cannon/labels')):,} stars" in findings
    assert all(
        text in page for text in ("cannon.estimator", "357,415", "train_folds", "RUWE &lt; 1.2")
    )


def test_a_partial_run_has_a_report_in_which_text_stays_text(small_run, tmp_path):
    run = small_run.copy_to(tmp_path)
    for stage in ("gse", "creek", "figures"):
        shutil.rmtree(run.folder / "results" / stage)
    run.snakemake("report", gse={"members_where": {"<script>": "x"}})
    page = (run.folder / "results/report.html").read_text()
    assert "not finished" in page and "cross-validation" in page and "GSE candidates" not in page
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_snakemakes_own_report(small_run, tmp_path):
    small_run.snakemake("--report", tmp_path / "report.zip")
    assert (
        sum(name.endswith(".png") for name in zipfile.ZipFile(tmp_path / "report.zip").namelist())
        > 20
    )


def test_one_star_can_be_inspected(small_run, tmp_path):
    run = small_run.copy_to(tmp_path)
    star = next(run.table("orbits/cannon").query("flag_orbit == 0").itertuples())
    output = run.snakemake(
        *(f"results/stars/{name}.png" for name in (star.source_id, 12)), "-k", check=False
    )
    assert "there is no star 12" in output
    assert {f"{star.source_id}.png", f"{star.source_id}.pdf"} <= run.outputs()
    state = np.array([star.x, star.y, star.z, star.vx, star.vy, star.Vz])
    radius = np.linalg.norm(orbit_path(tabulate("MWPotential2014"), state, 2), axis=1)
    assert (radius.min(), radius.max()) == pytest.approx((star.peri, star.apo), rel=0.03)


@pytest.mark.parametrize("fresh", [False, pytest.param(True, marks=pytest.mark.acceptance)])
def test_all_runs_as_a_module(small_run, tmp_path, fresh):
    """The smaller case keeps the labels, and starts at the halo's orbits."""
    if fresh:
        run = Run(tmp_path, small_run.configs).as_module()
    else:
        run = small_run.copy_to(tmp_path).as_module()
        shutil.rmtree(run.folder / "results/creek")
        shutil.rmtree(run.folder / "results/orbits/shards/apogee")
        (run.folder / "results/orbits/apogee.parquet").unlink()
        (run.folder / "results/report.html").unlink()
    output = run.snakemake("halotrace_all")
    assert "rule halotrace_rank_groups" in output
    assert ("rule halotrace_train_model" in output) == fresh
    assert_same_results(run, small_run)
    assert "CREEK: apogee" in (run.folder / "results/report.html").read_text()
    groups = "results/creek/apogee/groups.parquet"
    assert read_metadata(run.folder / groups) == read_metadata(small_run.folder / groups)


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.acceptance)])
def test_an_installed_package_runs_in_an_empty_folder(tmp_path, source):
    """The dependencies are this environment's. The smaller case stops after the first rules."""
    package = f"git+file://{ROOT}"
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
            cwd=ROOT,
            check=True,
        )
        (package,) = tmp_path.glob("*.whl")
    site, empty = tmp_path / "site", tmp_path / "empty"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, package], check=True)
    empty.mkdir()
    target = "results/samples/gaia_eso.parquet" if source == "wheel" else "results/report.html"
    options = [target, "--configfile", "config/as-published.yaml"] if source == "wheel" else []
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(
        [site / "bin/halotrace", "--cores", "2", *options],
        cwd=empty,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (empty / target).exists(), done.stderr[-3000:]
    assert f"{site}/halotrace/bundle" in done.stderr and f"{ROOT}/scripts" not in done.stderr


@pytest.mark.acceptance
@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda")
def test_jobs_run_in_conda(tmp_path):
    run = toy_run(tmp_path)
    assert "Activating conda environment" in run.snakemake("catalogue", "--sdm", "conda")
    assert len(run.table("catalogue/stars")) == 300
