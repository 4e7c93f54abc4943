import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from halotrace.cannon import train
from halotrace.lines import RVS_WAVELENGTH
from tests.support.dag import Planned
from tests.support.survey import ROOT, mock_survey
from tests.support.workflow import SMALL_MOCK, Run


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("HALOTRACE_TEST_DATA")):
        pytest.skip("HALOTRACE_TEST_DATA does not name the folder of real data")
    return Path(folder).resolve()


@pytest.fixture
def rng():
    """A generator of each test's own, so that its data do not depend on the tests before it."""
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def survey():
    return mock_survey()


@pytest.fixture(scope="session")
def mock_model(survey):
    return train(*survey.training, wavelength=RVS_WAVELENGTH)


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    """A finished run of a small mock. Tests that would change it work on a copy.

    In a folder that HALOTRACE_SMALL_RUN names, it is kept and only brought up to date.
    """
    folder = Path(os.environ.get("HALOTRACE_SMALL_RUN") or tmp_path_factory.mktemp("small_run"))
    folder.mkdir(parents=True, exist_ok=True)
    run = Run(folder, (SMALL_MOCK,))
    run.snakemake()
    return run


@pytest.fixture(scope="session")
def planned(tmp_path_factory):
    """The small mock's jobs, none of which is run."""
    return Planned(tmp_path_factory.mktemp("planned"), SMALL_MOCK)


@pytest.fixture(scope="session")
def planned_with_nets(tmp_path_factory):
    creek = SMALL_MOCK["creek"] | {"recipe": "learned"}
    return Planned(tmp_path_factory.mktemp("planned_with_nets"), SMALL_MOCK | {"creek": creek})


@pytest.fixture(scope="session")
def default_run(tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("default_run"))
    run.snakemake()
    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep tests that share a costly fixture on one worker, when there are several."""
    for item in items:
        group = "small_run" if "small_run" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture
def checkout(tmp_path):
    """A copy of the workflow to edit."""
    ignore = shutil.ignore_patterns("__pycache__")
    packaged = (f"resources/{name}" for name in ("lines", "solar", "substructure"))
    for folder in ("scripts", "rules", "config", "envs", "profiles", *packaged):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=ignore)
    shutil.copy2(ROOT / "Snakefile", tmp_path)
    return tmp_path
