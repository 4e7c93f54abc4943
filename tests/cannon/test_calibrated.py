"""The default estimator, against the mock's truth and the real sets' reference labels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeCV

from halotrace.cannon import train_calibrated
from halotrace.cannon.folds import assign_folds, train_folds
from halotrace.cannon.validation import label_held_out, ridge_out_of_fold
from halotrace.errors import DataError
from halotrace.lines import RVS_WAVELENGTH
from halotrace.mock.stars import draw_stars
from halotrace.spectra import read_spectra
from halotrace.tables.models import load_model, save_model
from tests.support.survey import ERRORS, LABELS, rvs_lines, spectra_of
from tests.support.toy import NAMES, toy_spectra

ACCEPTANCE = pytest.mark.acceptance
PLAIN = [f"plain_{name}" for name in LABELS]
PREDICTED = [*LABELS[:4], *(f"predicted_{name}" for name in LABELS[4:])]


@pytest.fixture(scope="module")
def model(survey):
    return train_calibrated(
        *survey.training_with_errors, wavelength=RVS_WAVELENGTH, lines=rvs_lines()
    )


@pytest.fixture(scope="module")
def giants():
    """Stars of another mock, none of which is in the training set."""
    return draw_stars(2600, seed=11).query("logg < 3.5").reset_index(drop=True)


@pytest.fixture(scope="module")
def fits(model, giants):
    return model.infer(*spectra_of(giants))


def at_snr(stars, snr):
    return stars.assign(snr=snr, grvs_mag=12.2 - 4.2 * np.log10(snr / 25))


def pulls(fits, truth, names=LABELS):
    return (
        np.abs(fits[names].to_numpy() - truth[names].to_numpy())
        / fits[[f"e_{n}" for n in names]].to_numpy()
    )


def mean_rmse(fitted, truth):
    """The geometric mean over labels."""
    return np.exp(np.log(np.mean((np.asarray(fitted) - np.asarray(truth)) ** 2, axis=0)).mean() / 2)


def assert_pooled_coverage(values, name):
    print(
        f"{name}: {np.mean(values < 1):.3f} within one sigma, {np.mean(values < 2):.3f} within two"
    )
    assert 0.63 <= np.mean(values < 1) <= 0.73 and np.mean(values < 2) >= 0.92


def test_more_accurate_than_the_plain_cannon_with_errors_that_hold(fits, giants):
    assert mean_rmse(fits[PREDICTED], giants[LABELS]) < 0.7 * mean_rmse(fits[PLAIN], giants[LABELS])
    assert_pooled_coverage(pulls(fits, giants), "mock")
    assert (fits[ERRORS[:4]].to_numpy() >= fits.filter(like="e_noise_").to_numpy()[:, :4]).all()


def test_the_covariance_predicts_how_errors_go_together_on_real_spectra(real_data):
    data = np.load(real_data / "labelled-spectra/apogee_giants.npz")
    labels = pd.DataFrame(data["labels"], columns=NAMES)
    model = train_calibrated(labels[::2], data["flux"][::2], data["flux_error"][::2])
    fits = model.infer(data["flux"][1::2], data["flux_error"][1::2])
    errors = fits[[f"e_{name}" for name in NAMES]].to_numpy()
    signed = (fits[NAMES] - labels[1::2].to_numpy()) / errors
    for a, b in [("Teff", "logg"), ("Teff", "FeH"), ("logg", "FeH")]:
        assert fits[f"corr_{a}_{b}"].mean() == pytest.approx(signed[a].corr(signed[b]), abs=0.1)


@pytest.mark.parametrize("seeds", [1, pytest.param(5, marks=ACCEPTANCE)])
@pytest.mark.parametrize(
    ("name", "gain"),
    [("apogee", 0.25), ("miles", 0.12), pytest.param("mock", 0.3, marks=ACCEPTANCE)],
)
def test_nested_cross_validation(request, name, gain, seeds):
    if name == "mock":
        survey = request.getfixturevalue("survey")
        (labels, flux, error), names = survey.training_with_errors, LABELS
        truth = survey.truth.loc[survey.trained_on, LABELS].reset_index(drop=True)
    else:
        data = np.load(request.getfixturevalue("real_data") / f"labelled-spectra/{name}_giants.npz")
        names, flux, error = data["label_names"].tolist(), data["flux"], data["flux_error"]
        truth = labels = pd.DataFrame(data["labels"], columns=names)
    lines = {"wavelength": RVS_WAVELENGTH, "lines": rvs_lines()} if name == "mock" else {}
    ratios, found = [], []
    for seed in range(seeds):
        folds = assign_folds(len(labels), 12, seed=seed)
        models = train_folds(
            labels, flux, error, folds, estimator="calibrated", windows={}, seed=seed, **lines
        )
        held = [(model, folds == fold) for fold, model in enumerate(models)]
        fits = label_held_out(held, flux, error, np.arange(len(folds)), realisations=0, seed=0)
        ridge = ridge_out_of_fold(labels[names].to_numpy(float), flux, error, folds)
        plain = mean_rmse(fits[[f"plain_{n}" for n in names]], truth)
        lowest = fits[PREDICTED if name == "mock" else names]
        ratios.append([mean_rmse(lowest, truth) / plain, mean_rmse(ridge, truth) / plain])
        found.append(pulls(fits, truth, names))
    (ours, ridge), by_label = np.median(ratios, axis=0), np.mean(np.vstack(found) < 1, axis=0)
    print(
        f"\n{name}: RMSE {ours:.3f} of the plain Cannon's, ridge {ridge:.3f}; {by_label.round(3)}"
    )
    assert ours <= min(1 - gain, ridge)
    assert_pooled_coverage(np.vstack(found), name)
    assert np.all((by_label >= 0.6) & (by_label <= 0.76))


@pytest.mark.parametrize(
    "bounds",
    [
        (15, 25),
        *(pytest.param(b, marks=ACCEPTANCE) for b in [(25, 40), (40, 70), (70, 120), (120, 400)]),
    ],
)
def test_every_labels_errors_hold_at_every_snr(model, giants, bounds):
    stars = at_snr(giants, np.exp(np.random.default_rng(0).uniform(*np.log(bounds), len(giants))))
    fits = model.infer(*spectra_of(stars))
    unflagged = fits.reindex(columns=[f"flag_{name}" for name in LABELS], fill_value=0) == 0
    within = pd.DataFrame(pulls(fits, stars) < 1).where(unflagged.to_numpy()).astype(float)
    coverage = within.mean()[within.count() > 300].to_numpy()
    print(bounds, len(stars), coverage.round(3))
    assert np.all((coverage >= 0.6) & (coverage <= 0.76))


@pytest.mark.parametrize("draws", [2, pytest.param(5, marks=ACCEPTANCE)])
def test_errors_hold_with_300_training_stars(survey, giants, draws):
    labels, flux, error = survey.training_with_errors
    spectra, found = spectra_of(giants[::2]), []
    for seed in range(draws):
        rows = np.random.default_rng(seed).choice(len(labels), 300, replace=False)
        small = train_calibrated(labels.iloc[rows], flux[rows], error[rows])
        found.append(pulls(small.infer(*spectra), giants[::2]))
    assert_pooled_coverage(np.vstack(found), "300 stars")


@pytest.mark.parametrize("element", ["ZrFe", "CeFe", "NdFe"])
def test_a_rich_star_is_found_or_flagged(model, giants, element):
    usual = giants[~giants["barium_star"]][::5]
    rich = usual.assign(**{element: usual[element] + 1})
    snr = np.random.default_rng(0).uniform(100, 200, len(rich))
    fits = model.infer(*spectra_of(at_snr(rich, snr)))
    is_missed = fits[element] - usual[element].to_numpy() < 0.5
    assert np.mean(is_missed & (fits[f"flag_{element}"] == 0)) < 0.05


def test_metallicity_does_not_depend_on_snr(model, giants):
    faint, bright = (model.infer(*spectra_of(at_snr(giants[::3], snr)))["FeH"] for snr in (15, 150))
    print(f"[Fe/H] at S/N 15 less at 150: {(faint - bright).mean():.3f}")
    assert abs((faint - bright).mean()) < 0.03


def test_foreign_spectra_are_flagged_and_ordinary_giants_are_not(model, survey, giants, fits):
    dwarfs = np.flatnonzero(survey.truth["logg"] > 3.6)
    flagged = model.infer(survey.flux[dwarfs], survey.error[dwarfs])["flag_spectrum"].mean()
    print(f"Flagged: {flagged:.3f} of dwarfs, {fits['flag_spectrum'].mean():.3f} of giants")
    assert flagged >= 0.95 and fits["flag_spectrum"].mean() <= 0.05

    stars = at_snr(giants[::20], 60)
    flux, error = spectra_of(stars)
    emission = sum(0.5 * np.exp(-((RVS_WAVELENGTH - at) ** 2)) for at in (8500.4, 8544.4, 8664.5))
    foreign = {
        "emission": (flux + emission, error),
        "binary": (0.6 * flux + 0.4 * np.roll(flux, 15, axis=1), error),
        "hot": spectra_of(stars.assign(Teff=7500.0)),
    }
    for kind, spectra in foreign.items():
        assert model.infer(*spectra)["flag_spectrum"].mean() > 0.95, kind


def test_the_continuum_level_and_spikes_barely_matter(model, giants):
    flux, error = spectra_of(at_snr(giants[::10], 60))
    expected = model.infer(flux, error)
    assert pulls(model.infer(1.05 * flux, 1.05 * error), expected).max() < 0.01
    flux[np.arange(len(flux)), np.random.default_rng(0).integers(100, 2300, len(flux))] += 30
    assert np.quantile(pulls(model.infer(flux, error), expected), 0.99) < 0.5


def test_wrong_training_labels_barely_matter():
    labels, flux, error = toy_spectra(600, scatter=0.003)
    truth, *spectra = toy_spectra(500, scatter=0.003, seed=1)
    wrong = labels.copy()
    wrong[:18] = labels[18:36].to_numpy()
    good, bad = (train_calibrated(t, flux, error).infer(*spectra)[NAMES] for t in (labels, wrong))
    assert mean_rmse(bad, truth) < 1.25 * mean_rmse(good, truth)


def test_realisations_use_the_noises_own_correlation(model, giants):
    np.testing.assert_allclose(
        model.refinement.cleaner.correlation[:4], [1, 0.79, 0.39, 0.12], atol=0.03
    )
    star = at_snr(giants.query("FeH > -0.3 and 2 < logg < 2.3")[:1], 40)
    copies = pd.concat([star] * 400).assign(source_id=range(400))
    flux, error = spectra_of(copies)
    repeats = model.infer(flux, error)[LABELS[:4]].std().to_numpy()
    for realisations in (0, 200):
        noise = model.infer(flux[:10], error[:10], realisations).filter(like="e_noise_").median()
        np.testing.assert_allclose(noise[[f"e_noise_{n}" for n in LABELS[:4]]], repeats, rtol=0.25)


def test_pixels_that_no_training_star_covers_are_ignored():
    labels, flux, error = toy_spectra(200)
    gapped = flux.copy()
    gapped[:, :10] = np.nan
    model = train_calibrated(labels, gapped, error)
    pd.testing.assert_frame_equal(model.infer(flux, error), model.infer(gapped, error))


def test_bad_spectra_units_and_saving(tmp_path):
    labels, flux, error = toy_spectra(300)
    flux[0], flux[1, 3], error[2, 4], flux[2, 4] = np.nan, np.nan, np.inf, 1e30
    model = train_calibrated(labels, flux, error)
    fits = model.infer(flux[:20], error[:20], 3)
    assert fits["flag_fit"].tolist() == [1] + [0] * 19 and fits.loc[0, NAMES].isna().all()
    assert pulls(fits[1:], labels[1:20], NAMES).max() < 4
    scaled = train_calibrated(labels.assign(Teff=labels["Teff"] / 1000), flux, error)
    in_kilokelvin = scaled.infer(flux[:20], error[:20], 3)[["Teff", "e_Teff"]]
    np.testing.assert_allclose(in_kilokelvin * 1000, fits[["Teff", "e_Teff"]], rtol=1e-3)
    save_model(model, tmp_path / "model.parquet")
    loaded = load_model(tmp_path / "model.parquet")
    pd.testing.assert_frame_equal(loaded.infer(flux[:20], error[:20], 3), fits)
    with pytest.raises(DataError, match="need 40 usable training spectra"):
        train_calibrated(labels[:30], flux[:30], error[:30])


@pytest.mark.parametrize("pixels", [30, 200])
def test_ridge_is_scikit_learns(pixels):
    labels, flux, error = toy_spectra(90, pixels=pixels, noise=0.03)
    folds = np.arange(90) % 3
    ours = ridge_out_of_fold(labels.to_numpy(), flux, error, folds)
    ridge = RidgeCV(flux.var(axis=0).sum() * 90 / min(pixels, 89) * np.logspace(-4, 4, 33)).fit(
        flux, labels["FeH"]
    )
    theirs = (
        RidgeCV([ridge.alpha_])
        .fit(flux[folds > 0], labels["FeH"][folds > 0])
        .predict(flux[folds == 0])
    )
    np.testing.assert_allclose(ours[folds == 0, 2], theirs, atol=1e-8)


def test_real_rvs_dwarfs_are_flagged_by_the_mocks_giants(model, real_data):
    spectra = read_spectra([real_data / "rvs/Kepler-93.csv", real_data / "rvs/KOI-001.csv"])
    fits = model.infer(spectra.flux, spectra.flux_error)
    assert np.isfinite(fits[LABELS]).all(axis=None) and fits["flag_spectrum"].all()
