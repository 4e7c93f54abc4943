import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from halotrace.cannon.error_curves import fit_error_curves
from halotrace.cannon.flags import flag_labels, label_spaces
from halotrace.cannon.scores import score_labels
from halotrace.catalogue import without_unmeasured
from halotrace.spectra import read_spectra
from halotrace.surveys.line_lists import with_abundance_lines
from tests.support.survey import BUILT_IN, LABELS


def test_distances_and_flags_follow_equations_6_and_7():
    rng = np.random.default_rng(0)
    scales = pd.Series(rng.uniform(0.5, 1.5, len(LABELS)), LABELS)
    training = pd.DataFrame(rng.normal(size=(200, len(LABELS))), columns=LABELS)
    stars = pd.DataFrame(rng.normal(0, 2.2, (300, len(LABELS))), columns=LABELS)
    stars.iloc[0] = np.nan
    flags = flag_labels(stars, training, scales, threshold=2, neighbours=10)
    parameters = ["Teff", "logg", "vsini", "FeH"]
    for flag, names in {"cannon": LABELS, "FeH": parameters, "NdFe": [*parameters, "NdFe"]}.items():
        pairs = cdist(stars[names] / scales[names], training[names] / scales[names])
        expected = np.sort(pairs)[:, :10].mean(axis=1)
        np.testing.assert_allclose(flags[f"distance_{flag}"], expected)
        assert flags[f"flag_{flag}"].tolist() == [1, *(expected[1:] >= 2 * len(names) ** 0.5)]
        assert 0 < flags[f"flag_{flag}"][1:].mean() < 1


def test_element_flags_follow_other_spellings():
    assert label_spaces(["TEFF", "m_h", "[Mg/Fe]", "age"]) == {
        "cannon": ["TEFF", "m_h", "[Mg/Fe]", "age"],
        "m_h": ["TEFF", "m_h"],
        "[Mg/Fe]": ["TEFF", "m_h", "[Mg/Fe]"],
    }


def test_scores_of_a_worked_example():
    fits = pd.DataFrame({"x": [4, 0, np.nan], "e_x": [2, 2, np.nan]})
    (score,) = score_labels(fits, pd.DataFrame({"x": [1, 1, 1]}), ["x"]).itertuples()
    assert (score.rmse, score.bias, score.coverage_68, score.stars) == (5**0.5, 1, 0.5, 2)


def test_error_curve_is_recovered_despite_outliers():
    rng = np.random.default_rng(1)
    snr = rng.uniform(15, 300, 20_000)
    error = (120 * np.exp(-0.03 * snr) + 20) * rng.lognormal(0, 0.1, snr.size)
    error[::100] *= 50
    (curve,) = fit_error_curves(pd.DataFrame({"snr": snr, "e_x": error}), ["x"]).itertuples()
    np.testing.assert_allclose([curve.A, curve.B, curve.C], [120, 0.03, 20], rtol=0.03)
    assert curve.r_squared == pytest.approx(1, abs=0.01)


def test_real_rvs_spectra_get_finite_labels_from_the_mock_model(real_data, mock_model):
    spectra = read_spectra(real_data / "rvs")
    fits = mock_model.infer(spectra.flux, spectra.flux_error, 10)
    assert len(fits) == 4
    assert np.isfinite(fits).all(axis=None)


def test_flagged_abundances_are_blanked_and_unmeasured_ones_dropped():
    labels = pd.DataFrame({"FeH": [-1.0, -2.0], "SiFe": [0.3, 0.9], "CeFe": [0.0, 0.1]})
    labels = labels.assign(flag_FeH=[0, 1], flag_SiFe=[0, 1], flag_CeFe=[1, 1])
    kept = without_unmeasured(labels)
    np.testing.assert_array_equal(kept[["FeH", "SiFe"]], [[-1, 0.3], [-2, np.nan]])
    assert "CeFe" not in kept


def test_the_workflows_lines_and_responses(tmp_path):
    grid = np.linspace(8500, 8600, 101)
    settings = {"line_list": None, "responses": {}}
    assert {"Ca", "Si", "Nd"} < set(with_abundance_lines(BUILT_IN, settings, grid)["lines"].element)
    assert with_abundance_lines(BUILT_IN, settings, grid - 3000)["lines"] is None

    (tmp_path / "lines.csv").write_text("Element;Wavelength\nSi;8559.1\n\nTi;8550.4\n")
    (tmp_path / "si.csv").write_text("wavelength,response\n8560,0\n8559,-0.1\n8558,0\n")
    settings = {"line_list": f"{tmp_path}/lines.csv", "responses": {"Si": f"{tmp_path}/si.csv"}}
    options = with_abundance_lines(BUILT_IN, settings, grid)
    assert options["lines"].set_index("element")["wavelength"].to_dict() == {
        "Si": 8559.1,
        "Ti": 8550.4,
    }
    np.testing.assert_allclose(options["responses"]["Si"], -0.1 * (grid == 8559))
