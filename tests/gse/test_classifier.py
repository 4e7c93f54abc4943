import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from halotrace.errors import ConfigError, DataError
from halotrace.gse.classifier import fit_classifier, out_of_fold_logits, require_both_roles
from halotrace.gse.features import classifier_features, design_matrix, published_coefficients
from halotrace.gse.samples import kinematic_samples
from halotrace.gse.scores import Classifier, estimated_true, threshold_table
from halotrace.gse.training_set import ReferenceMembers, assign_roles, choose_members
from tests.support.dynamics import gse_stars, with_roles

TABLE_3 = {
    "FeH": -1.58, "CaFe": 0.36, "TiFe": 0.29, "NiFe": -0.08,
    "SiFe": 0.29, "NdFe": 0.19, "ZrFe": 0.04, "CeFe": 0.26,
}  # fmt: skip


def logistic_stars(count, seed=0):
    rng = np.random.default_rng(seed)
    iron = rng.normal(-0.5, 0.5, count)
    stars = pd.DataFrame({"Fe": iron, "Ni": iron + rng.normal(0, 0.06, count)})
    is_member = rng.random(count) < expit(design_matrix(stars) @ [-4, 7, -10])
    return stars.assign(role=np.where(is_member, "member", "comparison")), is_member


def test_table_2_gives_the_check_values():
    stars = pd.DataFrame([TABLE_3, dict.fromkeys(TABLE_3, 0.0)])
    features, _ = classifier_features(stars, None, plain=True)
    mean = published_coefficients(list(features))["mean"].to_numpy()
    classifier = Classifier(list(features), mean, np.empty((0, 9)), pd.DataFrame())
    found = classifier.probabilities(features)["Prob_GSE"]
    assert (round(found[0], 3), round(found[1], 4)) == (0.935, 0.0099)
    with pytest.raises(ConfigError, match="paper's coefficients are for"):
        published_coefficients(["Fe", "Mg"])


def test_the_features_are_the_predicted_labels_or_the_plain_ones():
    stars = pd.DataFrame(
        {"FeH": [-1], "plain_FeH": -2, "NiFe": 0.1, "predicted_NiFe": 0.2, "plain_NiFe": 0.3}
    )
    features, columns = classifier_features(stars, None, plain=False)
    assert columns == ["FeH", "predicted_NiFe"] and features["Ni"][0] == -0.8
    assert classifier_features(stars, None, plain=True)[0]["Ni"][0] == -1.7


def test_table_8_follows_from_its_counts():
    true = np.array([53, 50, 45, 44, 37, 30, 27, 25, 18, 12])
    false = np.array([27, 22, 20, 18, 14, 12, 9, 5, 4, 3])
    predicted = np.array([3595, 3295, 3042, 2769, 2481, 2235, 1985, 1705, 1364, 914])

    def probabilities(above, total):
        counts = -np.diff([total, *above, 0])
        return np.repeat(np.arange(47.5, 100, 5) / 100, counts)

    training = np.r_[probabilities(true, 86), probabilities(false, 2000)]
    table = threshold_table(training, np.arange(2086) < 86, probabilities(predicted, 314_010))
    published = [2382, 2289, 2106, 1966, 1800, 1597, 1489, 1421, 1117, 732]
    assert table["estimated_true"].tolist() == published
    assert table.loc[1, ["TP", "FP", "FN"]].tolist() == [50, 22, 36]
    assert table.loc[1, ["precision", "recall"]].round(4).tolist() == [0.6944, 0.5814]
    assert estimated_true(np.array(100), np.array(0.55)) == 55


def test_the_posterior_is_that_of_importance_sampling():
    stars, is_member = logistic_stars(1500)
    summary, _ = fit_classifier(stars, ["Fe", "Ni"], chains=4, warmup=300, draws=1500, seed=0)
    design = design_matrix(stars[["Fe", "Ni"]])
    peak = (
        LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-9).fit(design, is_member).coef_[0]
    )
    chance = expit(design @ peak)
    root = 1.4 * np.linalg.cholesky(np.linalg.inv(design.T * chance * (1 - chance) @ design))
    normal = np.random.default_rng(0).normal(size=(20_000, 3))
    logits = (points := peak + normal @ root.T) @ design.T
    log_weight = (logits * is_member - np.logaddexp(0, logits)).sum(1) + (normal**2).sum(1) / 2
    weight = np.exp(log_weight - log_weight.max())
    std = np.sqrt(np.diag(np.cov(points.T, aweights=weight)))
    assert np.all(np.abs(summary["mean"] - np.average(points, 0, weight)) < 0.06 * std)
    np.testing.assert_allclose(summary["std"], std, rtol=0.05)


def test_a_coefficient_that_the_data_leave_free_is_uniform_within_the_prior():
    stars = logistic_stars(600)[0]
    stars["Ce"] = np.random.default_rng(2).normal(0, 1e-6, len(stars))
    _, draws = fit_classifier(stars, ["Fe", "Ni", "Ce"], chains=4, warmup=300, draws=1500, seed=0)
    shares = np.histogram(draws["Ce"], 5, (-50, 50))[0] / len(draws)
    np.testing.assert_allclose(shares, 0.2, atol=0.03)
    assert draws["Ce"].abs().max() <= 50


def test_a_short_run_is_refused_as_unconverged():
    with pytest.raises(DataError, match=r"not converged.*gse\.sampler\.draws"):
        fit_classifier(logistic_stars(500)[0], ["Fe", "Ni"], chains=2, warmup=10, draws=20, seed=0)


def test_out_of_fold_scores_find_nothing_in_noise():
    rng = np.random.default_rng(1)
    design, is_member = np.c_[np.ones(200), rng.normal(size=(200, 30))], np.arange(200) < 50
    in_sample = LogisticRegression().fit(design, is_member).decision_function(design)
    logits = out_of_fold_logits(design, is_member, seed=0)
    assert roc_auc_score(is_member, logits) < 0.6 < 0.7 < roc_auc_score(is_member, in_sample)


def test_each_way_of_choosing_members():
    ids = 6_809_018_744_787_777_025 + np.arange(400)
    stars = pd.DataFrame({"source_id": ids, "kind": ["GES", None] * 200})
    in_box, listed = np.arange(400) < 100, pd.DataFrame({"source_id": ids[90:120]})

    def choose(**how):
        members = choose_members(stars, in_box, size=86, seed=0, **how)
        return np.flatnonzero(members.is_member), members.from_box

    assert choose(listed=listed)[0].tolist() == list(range(90, 120))
    assert choose(observed=listed)[0].tolist() == list(range(90, 100))
    assert choose(where={"kind": "ges"})[0].tolist() == list(range(0, 400, 2))
    members, from_box = choose()
    assert len(members) == 50 and members.max() < 100 and from_box

    def roles(is_member, from_box):
        members = ReferenceMembers(is_member, "", from_box)
        return assign_roles(stars["source_id"], members, comparison_stars=2000, seed=0)

    counts = roles(in_box, True).value_counts().to_dict()
    assert counts == {"member": 100, "comparison": 150, "": 150}
    with pytest.raises(DataError, match="0 of 400 usable stars"):
        roles(in_box & False, False)
    with pytest.raises(DataError, match="has 0 reference members"):
        require_both_roles(pd.DataFrame({"role": roles(in_box & False, True)}))


def test_the_forests_kinematic_samples_match_in_metallicity_and_were_not_trained_on():
    stars = with_roles(gse_stars(10_000, seed=0), 2000, seed=0)
    inside, outside = kinematic_samples(stars, np.random.default_rng(0))
    assert len(inside) == len(outside) > 100
    assert set(inside["role"]) == set(outside["role"]) == {""}
    assert inside["Fe"].mean() == pytest.approx(outside["Fe"].mean(), abs=0.01)
