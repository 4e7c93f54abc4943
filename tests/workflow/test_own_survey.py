"""Another instrument's files, by config alone."""

import numpy as np
import pandas as pd
import pytest

from halotrace.cannon import train_calibrated
from halotrace.mock.other_survey import ARMS, REFERENCE_ERRORS, build_arm, observe, write_survey
from halotrace.spectra.preparation import Grid
from tests.support.survey import ROOT
from tests.support.workflow import Run

EXAMPLE = ROOT / "config/examples/own-survey.yaml"


def surveyed(folder, *configs, **size):
    write_survey(folder / "resources/own-survey", **size)
    return Run(folder, (EXAMPLE, *configs))


def read(run, name):
    return pd.read_csv(run.folder / f"resources/own-survey/{name}.csv", comment="#").set_index(
        "NAME"
    )


def rmse(labels, truth):
    return ((labels - truth.loc[labels.index, labels.columns]) ** 2).mean() ** 0.5


def test_from_files_to_orbits_and_again_with_the_saved_model(tmp_path):
    names = ["Teff", "logg", "FeH"]
    grid = [[4000, 4100, 0.12], [6200, 6300, 0.2]]
    small = {"cannon": {"labels": names}, "validation": {"folds": 2}, "preparation": {"grid": grid}}
    run = surveyed(
        tmp_path / "first",
        small | {"inference": {"shards": 1}, "orbits": {"shards": 1}},
        stars=160,
        reference_stars=120,
    )
    run.snakemake("labels", "orbits")
    truth, labels = read(run, "truth"), run.table("cannon/labels").set_index("source_id")
    assert (rmse(labels[names][120:], truth) < 0.6 * truth[names].std()).all()
    orbits = run.table("orbits/cannon").set_index("source_id")
    assert (orbits["Vphi"] - truth["v_phi"]).abs().median() < 15

    spectra = sorted((run.folder / "resources/own-survey/spectra").iterdir())[-5:]
    inputs = {
        "spectra": list(map(str, spectra)),
        "model": str(run.folder / "results/cannon/model.parquet"),
    }
    later = Run(tmp_path, ({"inputs": inputs, "inference": {"shards": 1}},))
    later.snakemake("labels")
    pd.testing.assert_frame_equal(
        later.table("cannon/labels").set_index("source_id"), labels[-5:], rtol=1e-3, atol=1e-3
    )
    assert "was trained with preparation.continuum" in later.snakemake(
        check=False, preparation={"continuum": 3}
    )


@pytest.mark.acceptance
def test_the_example_does_as_well_as_perfect_preparation(tmp_path):
    run = surveyed(tmp_path, {"validation": {"folds": 3}, "creek": {"seeds": 1}})
    run.snakemake()
    print(run.costs())
    truth, reference, names = read(run, "truth"), read(run, "labels"), list(REFERENCE_ERRORS)
    rng, arms = (
        np.random.default_rng(1),
        zip(map(build_arm, ARMS), Grid.from_ranges(ARMS.values()).ranges, strict=True),
    )
    parts = [[observe(arm, grid, star, rng) for star in truth.itertuples()] for arm, grid in arms]
    flux, error = np.concatenate(parts, axis=2, dtype=np.float32).swapaxes(0, 1)
    known = len(reference)
    perfect = train_calibrated(reference, flux[:known], error[:known]).infer(
        flux[known:], error[known:]
    )
    ours = run.table("cannon/labels").set_index("source_id")[known:]
    print(rmse(ours[names], truth).round(3).to_dict())
    # The predicted values are the steadier gauge of what the preparation loses.
    lowest = [f"predicted_{name}" if f"predicted_{name}" in ours else name for name in names]
    ours, perfect = (table[lowest].set_axis(names, axis=1) for table in (ours, perfect))
    ratio = rmse(ours, truth) / rmse(perfect.set_axis(truth.index[known:]), truth)
    print(ratio.round(3).to_dict(), ratio.mean())
    assert ratio.max() < 1.1
    gse = run.table("catalogue/gse").set_index("source_id")
    chance = gse["Prob_GSE"].groupby(truth["population"]).mean()
    assert chance["gse"] > 5 * chance["disc"]
    assert len(run.table("creek/cannon/stars")) > 0
    assert run.costs()["peak_MB"]["infer_labels"] < 2000
