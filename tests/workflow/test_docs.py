import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from halotrace.config.load import load_config
from halotrace.tables import columns
from halotrace.tables.reference import column_reference
from tests.support.survey import LABELS, ROOT
from tests.support.workflow import Run


@pytest.mark.parametrize("page", ["python.md", "outputs.md"])
def test_the_python_examples_run(small_run, tmp_path, page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    (tmp_path / "results").symlink_to(small_run.folder / "results")
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and done.stdout, done.stderr


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks_of(language):
    text = "\n".join(page.read_text() for page in PAGES).replace("\\\n", "")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("block", blocks_of("yaml"))
def test_each_config_in_the_manual_is_valid(block):
    assert load_config(ROOT / "config/config.yaml", yaml.safe_load(block)) != load_config(
        ROOT / "config/config.yaml", {}
    )


def test_links_lead_somewhere():
    for page in PAGES:
        for file, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if heading else []
            assert not heading or heading in [
                re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles
            ], (page.name, heading)


def commands():
    lines = (
        shlex.split(line, comments=True) for block in blocks_of("sh") for line in block.splitlines()
    )
    # Snakemake's own report needs a finished run, and test_report gives it one.
    return sorted(
        {
            shlex.join(words[2:])
            for words in lines
            if words[:2] == ["./run", "snakemake"] and "--report" not in words
        }
    )


@pytest.mark.parametrize("arguments", commands())
def test_each_command_in_the_manual_builds_its_jobs(arguments, tmp_path):
    """As a dry run, with empty files for the user's. Other tests run these configs in full."""
    for name in (
        *("own-spectra/training.npz", "own-spectra/survey.npz", "own-halo/stars.csv"),
        *("own-survey/spectra/a.fits", "own-survey/labels.csv", "own-survey/astrometry.fits"),
        *("indo-us/indous_cat.npz", "indo-us/indous_labels.csv", "rvs/a.csv"),
        "own-survey/lines.csv",
        "downloads/rvs_dr3/_MD5SUM.txt",
    ):
        (path := tmp_path / "resources" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("0" * 32 + "  RvsMeanSpectrum_000000-786431.csv.gz\n")
    words = shlex.split(arguments.replace("<source_id>", "1"))
    # Only the profile's own test needs a SLURM to be installed.
    local = ["--executor", "local", "--cores", "2"] * ("--profile" in words)
    command = [sys.executable, "-m", "snakemake", "-d", tmp_path, *words, *local, "--dry-run"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:] + done.stdout[-2000:]
    assert re.search("Job stats|Unlock", done.stdout + done.stderr)


def test_the_page_of_columns_is_current():
    assert (ROOT / "docs/columns.md").read_text() == column_reference()


def test_the_page_of_columns_lists_those_of_a_run(small_run):
    def names(table):
        return set(small_run.table(table).columns) - {"source_id", "Gaia_dr3_id"}

    per_label = {prefix + name for prefix in ("", *columns.LABEL_PREFIXES) for name in LABELS}
    assert names("catalogue/stars") <= {*columns.STAR_COLUMNS, *per_label}
    assert names("catalogue/gse") <= set(columns.GSE_COLUMNS)
    assert names("orbits/cannon") == set(columns.ORBIT_COLUMNS)
    assert names("creek/apogee/groups") >= set(columns.GROUP_COLUMNS)
    assert names("creek/apogee/stars") - names("creek/apogee/halo") <= set(columns.HALO_COLUMNS)


def test_the_manuals_new_step_runs(small_run, checkout):
    page = (ROOT / "docs/architecture.md").read_text()
    rule, script, *_ = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    with (checkout / "rules/catalogue.smk").open("a") as rules:
        rules.write(f"\n\n{rule}")
    (checkout / "scripts/catalogue/list_giants.py").write_text(script)
    (checkout / "results/cannon").mkdir(parents=True)
    shutil.copy(small_run.folder / "results/cannon/labels.parquet", checkout / "results/cannon")
    run = Run(checkout, small_run.configs, checkout)
    run.snakemake("list_giants", "--allowed-rules", "list_giants")
    assert len(run.table("catalogue/giants")) == (run.table("cannon/labels")["logg"] < 3.5).sum()
    assert (checkout / "results/benchmarks/list_giants.tsv").exists()
