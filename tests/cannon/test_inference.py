import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from halotrace.cannon import train
from halotrace.errors import DataError
from halotrace.tables.models import save_model
from tests.support import scipy_cannon
from tests.support.survey import LABELS
from tests.support.toy import NAMES, toy_spectra

ERRORS = [f"e_{name}" for name in NAMES]


@pytest.fixture(scope="module")
def model():
    return train(*toy_spectra(3000))


def test_recovers_injected_labels_within_the_formal_errors(model):
    truth, flux, error = toy_spectra(2000, seed=1)
    fits = model.infer(flux, error)
    pulls = (fits[NAMES] - truth).to_numpy() / fits[ERRORS].to_numpy()
    np.testing.assert_allclose(pulls.std(axis=0), 1, atol=0.05)
    np.testing.assert_allclose(pulls.mean(axis=0), 0, atol=0.1)
    assert fits["r_chi_sq"].mean() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    "options", [{"order": 1}, {}, {"order": 3}, {"terms": [*NAMES, "Teff^4", "logg**2 * FeH"]}]
)
def test_labels_errors_and_chi_square_are_scipys_for_any_terms(options):
    model = train(*toy_spectra(400), **options)
    _, flux, error = toy_spectra(10, seed=2)
    fits = model.infer(flux, error)
    for row, fit in fits.iterrows():
        labels, errors, chi_square = scipy_cannon.fit_star(model, flux[row], error[row])
        assert np.all(np.abs(fit[NAMES] - labels) < 0.005 * errors)
        np.testing.assert_allclose(fit[ERRORS], errors, rtol=1e-3)
        assert fit["r_chi_sq"] == pytest.approx(chi_square / (80 - 3), rel=1e-4)


def test_stays_exact_at_a_very_high_snr():
    model = train(*toy_spectra(300, noise=1e-5))
    truth, flux, error = toy_spectra(300, noise=1e-5, seed=1)
    fits = model.infer(flux, error)
    assert ((fits[NAMES] - truth).to_numpy() / fits[ERRORS].to_numpy()).std() < 1.2
    assert fits["r_chi_sq"].mean() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("stars", [300, pytest.param(5000, marks=pytest.mark.acceptance)])
def test_chi_square_is_as_low_as_scipys_on_the_mock(survey, mock_model, stars):
    rows = np.random.default_rng(0).choice(survey.unseen_giants, stars, replace=False)
    flux, error = survey.flux[rows], survey.error[rows]
    ours = scipy_cannon.chi_square(mock_model, mock_model.infer(flux, error)[LABELS], flux, error)
    truth = mock_model.scaled(survey.truth[LABELS].to_numpy()[rows])
    theirs = [
        scipy_cannon.fit_star(mock_model, f, e, [0 * x, x])[2]
        for f, e, x in zip(flux, error, truth, strict=True)
    ]
    share = np.mean((ours > 0) & (ours < np.add(theirs, 0.01)))
    print(
        f"as low for {share:.2%}, lower by 1 or more for {np.mean(ours < np.add(theirs, -1)):.2%}"
    )
    assert share >= 0.99


@pytest.mark.parametrize("labels", [LABELS[:4], pytest.param(LABELS, marks=pytest.mark.acceptance)])
def test_corners_of_the_training_set_reach_the_optimum_of_fifty_starts(survey, mock_model, labels):
    reference, flux, error = survey.training
    corners = np.unique([*reference[labels].idxmin(), *reference[labels].idxmax()])
    flux, error = flux[corners], error[corners]
    ours = scipy_cannon.chi_square(mock_model, mock_model.infer(flux, error)[LABELS], flux, error)
    starts = np.random.default_rng(1).uniform(-3, 3, (50, len(LABELS)))
    best = [
        scipy_cannon.fit_star(mock_model, f, e, starts)[2] for f, e in zip(flux, error, strict=True)
    ]
    np.testing.assert_allclose(ours, best, atol=0.01)


def test_labels_and_errors_scale_with_the_unit(model):
    labels, flux, error = toy_spectra(3000)
    in_kilokelvin = train(labels.assign(Teff=labels["Teff"] / 1000), flux, error)
    expected, fits = (m.infer(flux[:20], error[:20], 5) for m in (model, in_kilokelvin))
    for column in fits:
        factor = 1000 if column.endswith("Teff") else 1
        np.testing.assert_allclose(fits[column] * factor, expected[column], rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("flux_value", "error_value"),
    [(np.nan, 0.01), (1e30, np.inf), (1e30, np.nan), (7, 0), (1e30, 1e36)],
)
def test_a_pixel_without_weight_has_no_effect(model, flux_value, error_value, dtype):
    flux, error = (values.astype(dtype) for values in toy_spectra(5, seed=3)[1:])
    error[:, 7] = np.inf
    expected = model.infer(flux, error, 4)
    flux[:, 7], error[:, 7] = flux_value, error_value
    pd.testing.assert_frame_equal(model.infer(flux, error, 4), expected)


def test_an_unusable_spectrum_is_flagged_and_the_batch_goes_on(model):
    _, flux, error = toy_spectra(6, seed=4)
    expected = model.infer(flux, error, 3)
    flux[1], flux[2, 2:], error[3], flux[4] = np.nan, np.nan, 0, 1e37
    fits = model.infer(flux, error, 3)
    assert fits["flag_fit"].tolist() == [0, 1, 1, 1, 1, 0]
    assert fits.drop(columns="flag_fit")[1:5].isna().all(axis=None)
    pd.testing.assert_frame_equal(fits.iloc[[0, 5]], expected.iloc[[0, 5]])


def test_realisations_scatter_as_refits_of_redrawn_spectra_do(survey):
    # Zr, Ce and Nd have hardly any lines, and added noise gives them minima that realisations miss.
    labels, *spectra = survey.training
    labels = labels.drop(columns=["ZrFe", "CeFe", "NdFe"])
    model = train(labels, *spectra)
    rng = np.random.default_rng(5)
    bright = survey.unseen_giants[survey.truth["snr"][survey.unseen_giants] > 100][:24]
    fits = model.infer(survey.flux[bright], survey.error[bright], 600)
    ratios = []
    for (_, fit), flux, error in zip(
        fits.iterrows(), survey.flux[bright], survey.error[bright], strict=True
    ):
        errors = np.tile(error, (600, 1))
        refits = model.infer(flux + errors * rng.normal(size=errors.shape), errors)
        ratios.append(fit.filter(like="e_obs_").to_numpy() / refits[list(labels)].std().to_numpy())
    # A rare jump to another minimum can dominate one star's scatter, so compare the bulk.
    np.testing.assert_allclose(np.percentile(ratios, [25, 75]), 1, atol=0.06)
    assert np.median(ratios) == pytest.approx(1, abs=0.02)
    np.testing.assert_allclose(fits["e_FeH"], np.hypot(fits["e_int_FeH"], fits["e_obs_FeH"]))


def test_with_one_minimum_and_no_scatter_both_error_terms_agree(model):
    fits = model.infer(*toy_spectra(20, seed=7)[1:], 2000)
    ratio = fits.filter(like="e_obs_").to_numpy() / fits.filter(like="e_int_").to_numpy()
    np.testing.assert_allclose(ratio, 1, atol=0.07)


def test_batches_order_and_threads_change_nothing(survey, mock_model):
    rows = survey.unseen_giants[:1500]

    def infer(chosen):
        fits = mock_model.infer(survey.flux[chosen], survey.error[chosen], 10, source_id=chosen)
        return fits.set_axis(chosen)

    whole = infer(rows)
    with threadpool_limits(1):
        pieces = pd.concat(map(infer, np.split(rows[::-1], [1, 38, 700]))).sort_index()
    errors = whole[[f"e_{name}" for name in LABELS]].to_numpy()
    for prefix in ("", "e_"):
        columns = [prefix + name for name in LABELS]
        assert np.all(np.abs(whole[columns] - pieces[columns]).to_numpy() < 0.01 * errors)


def test_a_saved_model_gives_the_same_labels_in_a_new_process(model, tmp_path):
    _, flux, error = toy_spectra(20, seed=6)
    save_model(model, tmp_path / "model.parquet")
    np.save(tmp_path / "spectra.npy", [flux, error])
    program = (
        "import numpy as np; from halotrace.tables.models import load_model;"
        "load_model('model.parquet').infer(*np.load('spectra.npy'), 3).to_parquet('fits.parquet')"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "fits.parquet"), model.infer(flux, error, 3)
    )
    assert set(pd.read_parquet(tmp_path / "model.parquet")) >= {"theta", "scatter", "label_names"}


def test_refuses_spectra_of_another_length(model):
    with pytest.raises(DataError, match="79 pixels and the model has 80"):
        model.infer(np.ones((2, 79)), np.ones((2, 79)))
