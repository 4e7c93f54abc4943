import numpy as np
import pandas as pd
import pytest

from halotrace.cannon import train_calibrated
from halotrace.tables.models import load_model
from halotrace.tables.parquet import read_metadata
from tests.support.toy import NAMES, toy_spectra
from tests.support.workflow import own_spectra

# The plain Cannon's twelve-fold RMSE in Teff, log g and metallicity, from another implementation.
PLAIN_CANNON = {"apogee": [213, 0.42, 0.197], "miles": [171, 0.365, 0.209]}


def toy_files(training_stars=200):
    labels, flux, error = toy_spectra(training_stars)
    training = {"flux": flux, "flux_error": error, "labels": labels, "label_names": NAMES}
    _, flux, error = toy_spectra(50, seed=1)
    return training, {"flux": flux, "flux_error": error}


@pytest.mark.parametrize("name", PLAIN_CANNON)
def test_real_spectra_match_the_plain_cannons_rmse(real_data, tmp_path, name):
    data = dict(np.load(real_data / f"labelled-spectra/{name}_giants.npz"))
    run = own_spectra(tmp_path, data, {key: data[key] for key in ("flux", "flux_error")})
    run.snakemake()
    rmse = run.table("cannon/cross_validation")["plain_rmse"]
    scores = run.table("cannon/cross_validation")
    print(scores.filter(regex="rmse|coverage"))
    assert (scores["rmse"] < rmse).all() and scores["coverage_68"].between(0.6, 0.76).all()
    assert (rmse < 1.05 * np.array(PLAIN_CANNON[name])).all()
    folds = np.random.default_rng(0).permutation(len(data["flux"])) % 12
    np.testing.assert_array_equal(run.table("cannon/out_of_fold")["fold"], folds)
    assert run.table("catalogue/stars")["source_id"].tolist() == list(range(len(folds)))
    assert read_metadata(tmp_path / "results/catalogue/stars.parquet")["mock"] is False


def test_a_shuffled_label_table_with_text_ids_gives_the_apis_labels(tmp_path):
    training, survey = toy_files()
    labels = training.pop("labels")
    training["source_id"] = [f"2M{n:04d}" for n in range(200)]
    survey["source_id"] = [f"star {n}" for n in range(50)]
    survey["flux"][7] = np.nan
    run = own_spectra(tmp_path, training, survey)
    table = labels.assign(ID=training["source_id"]).sample(frac=1, random_state=0)
    labels, rows = table[NAMES], table.index
    table.to_csv(tmp_path / "my labels.csv", sep=";", index=False)
    run.snakemake(inputs={"reference": "my labels.csv"}, inference={"shards": 1})

    stars = run.table("cannon/labels")
    assert stars["source_id"].tolist() == survey["source_id"]
    assert stars.loc[7, "flag_cannon"] == stars.loc[7, "flag_fit"] == 1
    saved = load_model(tmp_path / "results/cannon/trained.parquet")
    for model in (
        saved,
        train_calibrated(labels, training["flux"][rows], training["flux_error"][rows]),
    ):
        fits = model.infer(survey["flux"], survey["flux_error"], 10, source_id=survey["source_id"])
        # Correlations near zero need an absolute tolerance: the workflow stores float32 spectra.
        correlations = fits.filter(like="corr_")
        np.testing.assert_allclose(stars[correlations.columns], correlations, atol=1e-3)
        rest = fits.drop(columns=correlations.columns)
        pd.testing.assert_frame_equal(stars[rest.columns], rest, rtol=1e-3, atol=1e-5)


def test_a_truncated_file(tmp_path):
    run = own_spectra(tmp_path, *toy_files())
    path = tmp_path / "resources/own-spectra/survey.npz"
    path.write_bytes(path.read_bytes()[:20_000])
    assert_refused(run, "survey.npz: the file is truncated", "results/spectra/survey/0.parquet")


def test_a_missing_column(tmp_path):
    training, survey = toy_files()
    del training["label_names"]
    run = own_spectra(tmp_path, training, survey)
    assert_refused(
        run, "training.npz: there is no column 'label_names'", "results/inputs/reference.parquet"
    )


def test_a_mismatched_grid(tmp_path):
    training, survey = toy_files()
    training["wavelength"], survey["wavelength"] = np.arange(5000, 5080), np.arange(5001, 5081)
    run = own_spectra(tmp_path, training, survey)
    assert_refused(
        run,
        "survey.npz: the wavelength grid (80 pixels from 5001",
        "results/cannon/shards/0-0.parquet",
    )


def test_fewer_stars_than_terms(tmp_path):
    run = own_spectra(tmp_path, *toy_files(training_stars=8))
    assert_refused(
        run, "10 terms but there are only 8 training stars", "results/cannon/trained.parquet"
    )


def assert_refused(run, message, target):
    assert message in run.snakemake(target, check=False)
    assert not (run.folder / target).exists()
    assert not any(name.startswith(".partial") for name in run.outputs())
