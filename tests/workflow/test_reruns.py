"""The exact rules that each kind of change reruns."""

import shutil

import pytest

from tests.support.survey import ROOT
from tests.support.workflow import Run

AFTER_CLASSIFYING = {
    "classify_gse",
    "build_gse_catalogue",
    "write_cds",
    "write_report",
    "describe_gse",
    "plot_gse_chemistry",
    "plot_gse_orbits",
}
GSE = AFTER_CLASSIFYING | {"select_gse_training", "fit_gse", "fit_orbit_mixture"}
AFTER_OPTICS = {
    "run_optics",
    "score_recovery",
    "rank_groups",
    "compare_subgroups",
    "plot_creek",
    "write_report",
}
AFTER_NETS = AFTER_OPTICS | {
    "train_siamese",
    "link_stars",
    "train_autoencoder",
    "count_null_neighbours",
}
CREEK = AFTER_NETS | {"select_halo", "describe_halo", "trace_stars"}
AFTER_ORBITS = GSE | {"compute_orbits", "merge_orbits"}
AFTER_FLAGS = GSE | {
    "flag_labels",
    "build_catalogue",
    "fit_error_curves",
    "plot_errors",
    "check_low_snr",
    "cross_correlate",
    "plot_ccf",
    "plot_pair",
}
AFTER_FITS = AFTER_FLAGS | {
    "infer_labels",
    "cross_validate",
    "bundle_model",
    "plot_validation",
    "assess_abundances",
}
AFTER_TRAINING = AFTER_FITS | {"train_model", "train_folds", "plot_coefficients"}


def test_a_second_run_does_nothing(small_run):
    assert small_run.would_run() == set()


@pytest.mark.parametrize(
    ("settings", "rules"),
    [
        ({"cuts": {"max_ruwe": 1.4}}, AFTER_TRAINING | {"detect_lines", "select_training"}),
        (
            {"giants": {"max_logg": 3}},
            AFTER_TRAINING
            | AFTER_ORBITS
            | {"detect_lines", "select_training", "select_stars", "join_astrometry"},
        ),
        ({"cannon": {"order": 1}}, AFTER_TRAINING),
        ({"inference": {"realisations": 5}}, AFTER_FITS),
        ({"inference": {"shards": 4}}, AFTER_FLAGS | {"infer_labels"}),
        ({"validation": {"folds": 4}}, AFTER_FITS - {"infer_labels"} | {"train_folds"}),
        ({"flags": {"threshold": 3}}, AFTER_FLAGS),
        ({"detection": {"stars": 500}}, {"cross_correlate", "plot_ccf", "write_report"}),
        ({"orbits": {"gyr": 5}}, AFTER_ORBITS | CREEK),
        ({"creek": {"optics": {"xi": 0.01}}}, AFTER_OPTICS),
        ({"creek": {"siamese": {"steps": 9}}}, AFTER_NETS),
        ({"gse": {"threshold": 0.6}}, AFTER_CLASSIFYING),
        ({"gse": {"sampler": {"draws": 900}}}, AFTER_CLASSIFYING | {"fit_gse"}),
    ],
)
def test_a_changed_setting(small_run, settings, rules):
    assert small_run.would_run(**settings) == rules


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("figures/detection.py", {"plot_ccf", "plot_pair", "write_report"}),
        ("cannon/flags.py", AFTER_FLAGS),
        ("cannon/validation.py", AFTER_FITS - {"infer_labels"}),
        ("cannon/training.py", AFTER_TRAINING),
        ("orbits/integrator.py", AFTER_ORBITS | CREEK),
        ("config/load.py", set()),
    ],
)
def test_an_edited_module(small_run, tmp_path, module, rules):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts", ignore=shutil.ignore_patterns("__py*"))
    for name in (
        "Snakefile",
        "rules",
        "config",
        "envs",
        "resources/lines",
        "resources/solar",
        "resources/substructure",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy2)(ROOT / name, tmp_path / name)
    with (tmp_path / "scripts/halotrace" / module).open("a") as file:
        file.write("\nEDITED = True\n")
    # The copy's line lists have another path, which is not the change under test.
    triggers = ("--rerun-triggers", "mtime", "params", "code", "--dry-run")
    assert Run(small_run.folder, small_run.configs, tmp_path).would_run(*triggers) == rules
