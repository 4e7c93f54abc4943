import numpy as np
import pandas as pd
import pytest

from halotrace.cannon.calibrated.cleaning import fit_cleaner
from halotrace.detection.ccf import fill_gaps, mean_ccf
from halotrace.detection.information import refit_out_of_fold, response, verdict
from halotrace.detection.significance import ReferenceSpectra, search
from halotrace.detection.star_pairs import find_pair
from halotrace.errors import DataError
from halotrace.lines import RVS_WAVELENGTH, air_to_vacuum
from halotrace.mock.stars import draw_stars
from halotrace.spectra import read_spectra
from tests.support.detection import redraw_every_pixel, templates
from tests.support.survey import LABELS, mock_lines, mock_reference, spectra_of

ELEMENTS = ["Zr", "Ce", "Nd"]
RNG = np.random.default_rng(0)


def without(absent, seed):
    """What is found in a mock with no lines of one element, and 2% lines of the others."""
    truth = draw_stars(12_000, seed=seed)
    reference, rows = mock_reference(truth, 7200, seed)
    depths = dict.fromkeys(ELEMENTS, 0.02) | {absent: 0}
    observed = spectra_of(truth.iloc[rows], seed, mock_lines(**depths))
    cleaner = fit_cleaner(*observed)
    spectra = ReferenceSpectra(RVS_WAVELENGTH, *observed, cleaner, 11_500)
    found, lines = search(templates(), spectra, reference, LABELS, seed=seed)
    given = (
        cleaner.clean(*observed),
        cleaner.correlation,
        np.arange(len(rows)),
        RVS_WAVELENGTH < 0,
    )
    fits = refit_out_of_fold(reference[LABELS], *given)
    slopes = [response(fits[f"{e}Fe"], reference, LABELS, f"{e}Fe") for e in ELEMENTS]
    found = found.set_index("species").assign(
        verdict=pd.Series([verdict(*s) for s in slopes], ELEMENTS)
    )
    return found.assign(slope=pd.Series([s[0] for s in slopes], ELEMENTS)), lines


def test_present_lines_are_detected_and_absent_ones_are_not():
    found, lines = without("Ce", seed=100)
    assert found["detected"].to_dict() == {"Ca II": True, "Zr": True, "Ce": False, "Nd": True}
    assert found["verdict"]["Ce"] == "inferred from other labels" != found["verdict"]["Nd"]
    lines = lines.set_index("wavelength")
    assert lines.loc[[8500.857, 8541.447], "blended"].all() and not lines.loc[8645.854, "blended"]
    assert lines.loc[8645.854, "carries_signal"]


@pytest.mark.acceptance
@pytest.mark.parametrize("absent", ELEMENTS)
def test_over_twenty_seeds(absent):
    found = pd.concat(without(absent, seed)[0] for seed in range(1, 21)).drop("Ca II")
    found["inferred"] = found["verdict"] == "inferred from other labels"
    summary = found.groupby("species").agg(
        {"detected": "sum", "inferred": "sum", "significance": "median", "slope": "median"}
    )
    print(f"\nWithout {absent}\n{summary}")
    assert summary.loc[absent, "detected"] <= 1 and summary.loc[absent, "inferred"] >= 19
    assert (summary.drop(absent)["detected"] >= 19).all()


def test_the_ccf_and_its_band_are_those_of_redrawing_every_pixel(survey):
    spectra = fill_gaps(survey.flux[:60], survey.error[:60])
    means, bands = redraw_every_pixel(templates(), *spectra, 1000)
    for template, mean, band in zip(templates(), means, bands, strict=True):
        ours = mean_ccf(template, RVS_WAVELENGTH, *spectra, realisations=4000, rng=RNG)
        np.testing.assert_allclose(ours["ccf"], mean, atol=1e-5)
        np.testing.assert_allclose(ours["e_ccf"], band, rtol=0.1)


def test_real_spectra_have_their_calcium_dip_at_rest(real_data):
    spectra = read_spectra(real_data / "rvs")
    flux, error = fill_gaps(spectra.flux, spectra.flux_error)
    for rows in ([0], [1], [2], [3], [0, 1, 2, 3]):
        ccf = mean_ccf(
            templates()[0], spectra.wavelength, flux[rows], error[rows], realisations=2, rng=RNG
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


@pytest.mark.parametrize(
    ("slope", "called"),
    [(0, "inferred from other labels"), (0.4, "partly measured"), (1, "measured")],
)
def test_an_injected_slope_is_recovered_through_noisy_references(slope, called):
    rng = np.random.default_rng(3)
    zr = rng.normal(0, 0.15, 5000)
    ce = zr + rng.normal(0, 0.08, 5000)
    reference = pd.DataFrame(
        {"ZrFe": rng.normal(zr, 0.07), "CeFe": rng.normal(ce, 0.07), "e_ZrFe": 0.07, "e_CeFe": 0.07}
    )
    inferred = pd.Series(rng.normal(zr + slope * (ce - zr), 0.05))
    found, error = response(inferred, reference, ["ZrFe", "CeFe"], "CeFe")
    assert abs(found - slope) < 3 * error < 0.2 and verdict(found, error) == called


def test_a_pair_is_alike_but_for_its_element(survey):
    rich, poor = find_pair(survey.reference, LABELS, "NdFe").to_dict("records")
    assert rich["NdFe"] - poor["NdFe"] > 0.4 and min(rich["snr"], poor["snr"]) > 100
    assert abs(rich["Teff"] - poor["Teff"]) <= 60 and abs(rich["FeH"] - poor["FeH"]) <= 0.06
