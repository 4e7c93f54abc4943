import numpy as np
import pandas as pd
import pytest

from halotrace.cannon import train
from halotrace.errors import ConfigError, DataError
from tests.support import scipy_cannon
from tests.support.toy import NAMES, toy_spectra


def test_matches_an_independent_maximum_likelihood_fit(survey, mock_model):
    labels, flux, error = survey.training
    terms = scipy_cannon.design(mock_model.powers, mock_model.scaled(labels.to_numpy(float)))
    for pixel in (0, 404, 844, 1500, 2400):
        theta, scatter = scipy_cannon.fit_pixel(terms, flux[:, pixel], error[:, pixel])
        assert mock_model.scatter[pixel] == pytest.approx(scatter, abs=5e-6)
        np.testing.assert_allclose(mock_model.theta[:, pixel], theta, atol=3e-6)


def test_reproduces_annieslassos_fit_of_real_spectra(real_data):
    data = np.load(real_data / "labelled-spectra/apogee_giants.npz")
    labels = pd.DataFrame(data["labels"], columns=data["label_names"])
    powers = data["ref_term_powers"]
    terms = ["*".join(f"{n}^{p}" for n, p in zip(labels, row, strict=True)) for row in powers]
    model = train(labels, data["flux"], data["flux_error"], terms=terms)
    design = scipy_cannon.design(powers, data["labels"] - data["ref_pivots"])
    np.testing.assert_allclose(
        model.predict(labels), design @ data["ref_coefficients"].T, atol=1e-4
    )
    np.testing.assert_allclose(model.scatter, data["ref_scatter"], rtol=2e-3)


def test_recovers_an_intrinsic_scatter():
    model = train(*toy_spectra(1500, scatter=0.01))
    assert np.median(model.scatter) == pytest.approx(0.01, rel=0.02)
    np.testing.assert_allclose(model.scatter, 0.01, rtol=0.12)


@pytest.mark.parametrize(
    ("flux_value", "error_value"),
    [(np.nan, 0.01), (1e30, np.inf), (1e9, np.nan), (5, 0), (1e6, 1e12)],
)
def test_a_pixel_without_weight_has_no_effect(flux_value, error_value):
    labels, flux, error = toy_spectra(200, scatter=0.003)
    expected = train(labels[1:], flux[1:], error[1:])
    flux[0], error[0] = flux_value, error_value
    model = train(labels, flux, error)
    np.testing.assert_allclose(model.predict(labels), expected.predict(labels), atol=1e-5)
    np.testing.assert_allclose(model.scatter, expected.scatter, atol=1e-5)


def test_a_pixel_that_few_stars_cover_gets_no_weight():
    labels, flux, error = toy_spectra(200)
    flux[12:, 3] = flux[:, 4] = np.nan
    model = train(labels, flux, error)
    assert np.flatnonzero(np.isinf(model.scatter)).tolist() == [3, 4]
    assert not model.infer(flux, error)["flag_fit"].any()


def test_ids_are_no_labels_and_stars_without_a_label_or_seen_twice_are_left_out():
    labels, flux, error = toy_spectra(100)
    messy = labels.assign(source_id=np.r_[1000:1099, 1005])
    messy.loc[0, "FeH"] = -9999
    masked = np.ma.array(flux, mask=False)
    expected = train(labels[1:99], flux[1:99], error[1:99])
    np.testing.assert_allclose(train(messy, masked, error).theta, expected.theta)


def test_a_censored_label_acts_only_inside_its_window():
    labels, flux, error = toy_spectra(300)
    grid = np.arange(80.0)
    model = train(labels, flux, error, wavelength=grid, windows={"FeH": [(10, 19), (50, 59)]})
    inside = np.isin(grid // 10, [1, 5])
    change = model.predict(labels.assign(FeH=labels["FeH"] + 0.7)) - model.predict(labels)
    assert np.all(change[:, ~inside] == 0)
    assert np.all(np.abs(change[:, inside]).max(axis=0) > 1e-4)
    without = train(labels[["Teff", "logg"]], flux, error)
    np.testing.assert_allclose(
        model.predict(labels)[:, ~inside], without.predict(labels)[:, ~inside], atol=2e-5
    )


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t[:9], {}, "10 terms but there are only 9"),
        (lambda t: t.assign(logg=2.0), {}, "same 'logg'"),
        (lambda t: t.assign(logg=t["Teff"] / 1000), {}, "Teff, logg.* not independent"),
        (lambda t: t.assign(FeH=np.nan), {}, "FeH"),
        (lambda t: t, {"terms": ["Tef", "logg"]}, "Did you mean 'Teff'"),
        (lambda t: t, {"terms": NAMES[:2]}, "No term uses the label 'FeH'"),
        (lambda t: t, {"windows": {"FeH": [(1, 2)]}}, "No pixel lies in the windows"),
        (lambda t: t, {"order": 14}, "limit is 500"),
    ],
)
def test_refuses_what_cannot_be_trained(change, options, message):
    labels, flux, error = toy_spectra(50)
    labels = change(labels)
    with pytest.raises((DataError, ConfigError), match=message):
        train(labels, flux[: len(labels)], error[: len(labels)], **options)
