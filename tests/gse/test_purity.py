import numpy as np
import pandas as pd
import pytest

from halotrace.errors import DataError
from halotrace.gse.candidates import Classifier, classify
from halotrace.gse.classifier import fit_classifier, score_training_stars
from halotrace.gse.mixture import fit_mixture
from halotrace.gse.samples import kinematic_samples
from tests.support.dynamics import ELEMENTS, gse_stars, with_roles


def classified(stars, comparison_stars, seed):
    stars = with_roles(stars, comparison_stars, seed=seed)
    training = stars[stars["role"] != ""]
    summary, draws = fit_classifier(training, ELEMENTS, chains=2, warmup=200, draws=1300, seed=seed)
    mean = summary["mean"].to_numpy()
    scores = score_training_stars(training, ELEMENTS, mean, refit=True, seed=seed)
    classifier = Classifier(ELEMENTS, mean, draws.to_numpy(), scores)
    mixture = fit_mixture(stars, max_fe_h=-0.5, seed=seed)
    return classify(stars, classifier, mixture, probability="corrected", threshold=0.55, seed=seed)


def against_truth(found):
    judged = found.stars.query("candidate and sound_orbit and role == ''")
    return {**found.purity.iloc[0], "truth": judged["is_gse"].mean()}


@pytest.fixture(scope="module")
def stars():
    return gse_stars(30_000, seed=0)


@pytest.fixture(scope="module")
def found(stars):
    return classified(stars, 2000, seed=0)


def test_the_purity_interval_covers_the_truth(found):
    row = against_truth(found)
    assert row["purity_lower"] < row["truth"] < row["purity_upper"] < row["purity_lower"] + 0.2
    assert row["truth"] < 0.95


def test_completeness_and_the_corrected_probability_follow_the_truth(found):
    free = found.stars.query("sound_orbit and role == ''")
    for row in found.completeness.dropna().itertuples():
        inside = free[free["Fe"].between(row.fe_h_low, row.fe_h_high) & free["is_gse"]]
        assert row.completeness == pytest.approx(inside["candidate"].mean(), abs=0.08)
    assert found.stars["Prob_GSE_corrected"].mean() == pytest.approx(
        found.stars["is_gse"].mean(), rel=0.1
    )
    assert (found.stars["Prob_GSE_lower"] < found.stars["Prob_GSE_upper"]).all()


def test_training_stars_count_in_no_dynamical_check(found):
    stars = found.stars
    trained = stars["role"] != ""
    assert (stars["top_candidate"] & stars["in_box"] & trained).any()
    assert not stars["dynamical"][trained].any()
    scrambled = stars.assign(Vr=stars["Vr"].mask(trained, 0), Vphi=stars["Vphi"].mask(trained, 500))
    first, second = (fit_mixture(table, max_fe_h=-0.5, seed=0) for table in (stars, scrambled))
    np.testing.assert_array_equal(first.shares, second.shares)
    inside, outside = kinematic_samples(stars, np.random.default_rng(0))
    assert len(inside) == len(outside) > 100 and not trained[[*inside.index, *outside.index]].any()
    assert inside["Fe"].mean() == pytest.approx(outside["Fe"].mean(), abs=0.01)


def test_no_purity_is_claimed_when_training_used_up_the_box(stars):
    with pytest.raises(DataError, match="leaves only 0 stars in the kinematic box"):
        fit_mixture(
            stars.assign(role=np.where(stars["in_box"], "member", "")), max_fe_h=-0.5, seed=0
        )


@pytest.mark.acceptance
def test_coverage_over_twenty_seeds():
    rows = []
    for seed in range(1, 21):
        stars = gse_stars(45_000, seed=seed, gse_kept=0.5)
        rows += [against_truth(classified(stars, n, seed)) | {"n": n} for n in (2000, 20_000)]
    table = pd.DataFrame(rows)
    table["covered"] = table["truth"].between(table["purity_lower"], table["purity_upper"])
    table["half_width"] = (table["purity_upper"] - table["purity_lower"]) / 2
    table["bias"] = table["purity"] - table["truth"]
    summary = table.groupby("n").agg(
        {
            "covered": "sum",
            "bias": "mean",
            **dict.fromkeys(["half_width", "truth", "stars"], "median"),
        }
    )
    print(summary)
    assert (summary["covered"] >= 17).all() and (summary["half_width"] < 0.1).all()
