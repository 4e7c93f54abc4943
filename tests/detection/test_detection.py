import numpy as np
import pandas as pd
import pytest

from halotrace.cannon import train_calibrated
from halotrace.detection.ccf import fill_gaps, mean_ccf
from halotrace.detection.information import response
from halotrace.detection.significance import ReferenceSpectra, search, with_verdicts
from halotrace.detection.star_pairs import find_pair
from halotrace.errors import DataError
from halotrace.lines import RVS_WAVELENGTH, air_to_vacuum
from halotrace.mock.stars import draw_stars
from halotrace.spectra import read_spectra
from tests.support.detection import redraw_every_pixel, templates
from tests.support.survey import ERRORS, LABELS, mock_lines, mock_reference, rvs_lines, spectra_of

ELEMENTS = ["Zr", "Ce", "Nd"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def without(absent, seed):
    """What is found in a mock with no lines of one element, and 2% lines of the others.

    The cyanogen follows the absent element, as in a star that a companion has polluted.
    """
    truth = draw_stars(12_000, seed=seed)
    truth["NFe"] += 0.5 * (truth[f"{absent}Fe"] - truth[f"{absent}Fe"].median())
    reference, rows = mock_reference(truth, 7200, seed)
    depths = dict.fromkeys(ELEMENTS, 0.02) | {absent: 0}
    observed = spectra_of(truth.iloc[rows], seed, mock_lines(**depths))
    # Every other seed has no errors in its reference. The plain Cannon is of no concern here.
    labels = reference[LABELS + ERRORS if seed % 2 else LABELS]
    model = train_calibrated(
        labels, *observed, wavelength=RVS_WAVELENGTH, lines=rvs_lines(), order=1
    )
    spectra = ReferenceSpectra(RVS_WAVELENGTH, *observed, model.refinement.cleaner, 11_500)
    found, lines = search(templates(), spectra, reference, LABELS, seed=seed)
    return with_verdicts(found, model.verdicts()).set_index("species"), lines


def test_present_lines_are_detected_and_absent_ones_are_not():
    found, lines = without("Ce", seed=100)
    assert found["detected"].to_dict() == {"Ca II": True, "Zr": True, "Ce": False, "Nd": True}
    assert found["verdict"]["Ce"] == "inferred from other labels"
    assert not found["significant"]["Ce"]
    lines = lines.set_index("wavelength")
    assert lines.loc[[8500.857, 8541.447], "blended"].all() and not lines.loc[8645.854, "blended"]
    assert lines.loc[8645.854, "carries_signal"]


@pytest.mark.acceptance
@pytest.mark.parametrize("absent", ELEMENTS)
def test_over_seven_seeds(absent):
    found = pd.concat(without(absent, seed)[0] for seed in range(1, 8)).drop("Ca II")
    found["inferred"] = found["verdict"] == "inferred from other labels"
    summary = found.groupby("species").agg(
        {"significant": "sum", "detected": "sum", "inferred": "sum", "significance": "median"}
    )
    print(f"\nWithout {absent}\n{summary}")
    assert summary.loc[absent, "significant"] == 0 and summary.loc[absent, "inferred"] == 7
    assert (summary.drop(absent)["significant"] == 7).all()


def test_the_ccf_and_its_band_are_those_of_redrawing_every_pixel(survey, rng):
    spectra = fill_gaps(survey.flux[:60], survey.error[:60])
    means, bands = redraw_every_pixel(templates(), *spectra, 1000)
    for template, mean, band in zip(templates(), means, bands, strict=True):
        ours = mean_ccf(template, RVS_WAVELENGTH, *spectra, realisations=4000, rng=rng)
        np.testing.assert_allclose(ours["ccf"], mean, atol=1e-5)
        np.testing.assert_allclose(ours["e_ccf"], band, rtol=0.1)


def test_real_spectra_have_their_calcium_dip_at_rest(real_data, rng):
    spectra = read_spectra(real_data / "rvs")
    flux, error = fill_gaps(spectra.flux, spectra.flux_error)
    for rows in ([0], [1], [2], [3], [0, 1, 2, 3]):
        ccf = mean_ccf(
            templates()[0], spectra.wavelength, flux[rows], error[rows], realisations=2, rng=rng
        )
        print(rows, dip := ccf["velocity"][ccf["ccf"].idxmin()])
        assert abs(dip) <= 3


def test_air_to_vacuum_matches_table_7():
    np.testing.assert_allclose(
        air_to_vacuum(np.array([8464.687, 8695.170])), [8467.013, 8697.558], atol=0.002
    )


def test_a_real_moog_list_and_the_wrong_medium(real_data):
    path = str(real_data / "lines/linemake_rvs_band.txt")
    for ours, theirs in zip(templates(), templates(line_list=path), strict=True):
        assert np.abs(theirs.centres - ours.centres[ours.strengths.argmax()]).min() < 0.01
    with pytest.raises(DataError, match=r"Set detection\.medium to 'air'"):
        templates(line_list=path, medium="vacuum")


def test_a_line_list_as_people_save_it(tmp_path):
    path = tmp_path / "lines.txt"
    path.write_text(
        "\ufeffMy Nd lines\r\n\r\n8645.854, 60.1, 1.199, -1.29\r\n8597.244\t60.1\t1.14\t-1.86 x\r\n"
    )
    settings = {"elements": ["Nd"], "line_list": str(path)}
    assert templates(**settings, medium="vacuum")[1].centres.tolist() == [8645.854, 8597.244]
    with pytest.raises(DataError, match=r"lines\.txt: 2 known lines match .* in vacuum"):
        templates(**settings)
    path.write_text("8643.480 60.1 1.199 -1.29\n8594.883 60.1 1.1\n")
    with pytest.raises(DataError, match="line 2 does not start"):
        templates(**settings)


def test_a_synthetic_spectrum_gives_the_same_template(tmp_path):
    ours, grid = templates()[3], np.arange(8450, 8710, 0.02)
    pd.DataFrame({"wavelength": grid, "flux": 1 - 0.05 * ours.depth(grid)}).to_csv(
        tmp_path / "nd.csv"
    )
    theirs = templates(synthetic={"Nd": str(tmp_path / "nd.csv")}, medium="vacuum")[3]
    velocities = np.array([-20.0, 0])
    np.testing.assert_allclose(
        *(t.weights(RVS_WAVELENGTH, velocities) for t in (theirs, ours)), atol=1e-4
    )
    with pytest.raises(DataError, match="'vacuum'"):
        templates(synthetic={"Nd": str(tmp_path / "nd.csv")})


@pytest.mark.parametrize("slope", [0, 0.4, 1])
def test_an_injected_slope_is_recovered_through_noisy_references(slope):
    rng = np.random.default_rng(3)
    zr = rng.normal(0, 0.15, 5000)
    ce = zr + rng.normal(0, 0.08, 5000)
    reference = pd.DataFrame(
        {"ZrFe": rng.normal(zr, 0.07), "CeFe": rng.normal(ce, 0.07), "e_ZrFe": 0.07, "e_CeFe": 0.07}
    )
    inferred = pd.Series(rng.normal(zr + slope * (ce - zr), 0.05))
    found, error = response(inferred, reference, ["ZrFe", "CeFe"], "CeFe")
    assert abs(found - slope) < 3 * error < 0.2


def test_a_pair_is_alike_but_for_its_element(survey):
    rich, poor = find_pair(survey.reference, LABELS, "NdFe").to_dict("records")
    assert rich["NdFe"] - poor["NdFe"] > 0.4 and min(rich["snr"], poor["snr"]) > 100
    assert abs(rich["Teff"] - poor["Teff"]) <= 60 and abs(rich["FeH"] - poor["FeH"]) <= 0.06
