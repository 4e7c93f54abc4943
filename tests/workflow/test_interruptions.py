"""Runs that are killed, lose a SLURM job or fill the disk."""

import os
import re
import signal
import subprocess
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from tests.support.survey import ROOT
from tests.support.workflow import SMALL_MOCK, Run, assert_same_results, toy_run

SIZES = ["toy", pytest.param("mock", marks=pytest.mark.acceptance)]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    run = toy_run(tmp_path_factory.mktemp("toy"))
    run.snakemake("labels")
    return run


def fresh_and_finished(size, request, folder):
    if size == "toy":
        return toy_run(folder), request.getfixturevalue("toy"), "labels"
    return Run(folder, (SMALL_MOCK,)), request.getfixturevalue("small_run"), "all"


def start(command, log):
    with log.open("a") as file:
        return subprocess.Popen(command, stdout=file, stderr=file, start_new_session=True)


@pytest.mark.parametrize("size", SIZES)
def test_a_killed_run_restarts_to_the_same_results(size, request, tmp_path):
    run, expected, target = fresh_and_finished(size, request, tmp_path)
    rng = np.random.default_rng(0)
    for kill in range({"toy": 1, "mock": 10}[size]):
        log = tmp_path / f"killed-{kill}.log"
        process = start(run.command(target, "--rerun-incomplete"), log)
        # A few jobs in, so that some have finished and others are writing.
        finished = rng.integers(2, 5)
        while log.read_text().count("Finished jobid") < finished:
            assert process.poll() is None, log.read_text()[-2000:]
            time.sleep(0.05)
        time.sleep(rng.uniform(0, 0.5))
        os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
        run.snakemake("--unlock")
    run.snakemake(target, "--rerun-incomplete")
    assert_same_results(run, expected)


@pytest.mark.skipif("HALOTRACE_TEST_SLURM" not in os.environ, reason="needs .ci/slurm start")
@pytest.mark.parametrize("size", SIZES)
def test_slurm_gives_the_same_results_though_a_job_is_cancelled(size, request, tmp_path):
    run, expected, target = fresh_and_finished(size, request, tmp_path)
    quick = ["--seconds-between-status-checks", 1, "--slurm-init-seconds-before-status-checks", 1]
    log = tmp_path / "slurm.log"
    process = start(run.command(target, "--profile", ROOT / "config/slurm", *quick, cores=4), log)
    try:
        while not (job := re.search(r"SLURM jobid (\d+) \(log: \S*train_folds", log.read_text())):
            assert process.poll() is None, log.read_text()[-3000:]
            time.sleep(0.05)
        subprocess.run(["scancel", job[1]], check=True)
        assert process.wait(1500) == 0, log.read_text()[-3000:]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert_same_results(run, expected)
    tries = re.findall(r"SLURM jobid (\d+) \(log: \S*train_folds", log.read_text())
    asked = subprocess.check_output(
        ["squeue", "-h", "-t", "all", "-j", ",".join(tries), "-S", "i", "-o", "%C %m"], text=True
    )
    (cpus, memory), (_, more) = (line.removesuffix("M").split() for line in asked.splitlines())
    assert (int(cpus), int(more)) == (4, 2 * int(memory))
    # BLAS starts no more threads than the machine has.
    assert (
        f"{min(4, os.cpu_count())} threads"
        in (tmp_path / "results/logs/train_folds.log").read_text()
    )


def test_a_full_disk_leaves_no_output_and_the_run_resumes(toy, tmp_path):
    run = toy.copy_to(tmp_path)
    labels = run.folder / "results/cannon/labels.parquet"
    labels.unlink()
    labels.with_name(".partial.labels.parquet").symlink_to("/dev/full")
    assert "the disk is full" in run.snakemake("labels", check=False)
    assert not list(labels.parent.glob("*labels.parquet"))
    run.snakemake("labels")
    pd.testing.assert_frame_equal(run.table("cannon/labels"), toy.table("cannon/labels"))
