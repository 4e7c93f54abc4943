"""Which columns are labels, and how labels are paired with spectra."""

import numpy as np
import pandas as pd
import pytest

from halotrace.errors import DataError
from halotrace.selection.pairing import pair_by_row, require_row_numbers
from halotrace.spectra import read_spectra
from halotrace.surveys.gaia import read_astrometry, read_parent
from halotrace.surveys.gaia_eso import read_solar_scale
from halotrace.surveys.ids import join_by_position
from halotrace.surveys.lists import read_abundances
from halotrace.surveys.reference import read_reference
from tests.support.survey import ROOT

LABELS = pd.DataFrame({"Teff": [4500, 4700, 5100, 4900], "FeH": [-1.5, -0.2, 0.1, -0.7]})
NAMES = ["2M03", "2M01", "2M02", "2M00"]


def reference(tmp_path, table, *names, **options):
    table.to_csv(tmp_path / "labels.csv", index=False)
    return read_reference(tmp_path / "labels.csv", names or None, **options)


def test_only_labels_are_labels_by_default(tmp_path):
    others = [
        "RAJ2000", "_DEJ2000", "RA_ICRS", "GLON", "S/N", "snr_g", "err_FeH", "eTeff", "logg_unc",
        "Vmag", "plx", "pmRA", "HRV", "chi2", "f_Teff", "Teff_upper",
    ]  # fmt: skip
    noise = pd.DataFrame(np.random.default_rng(0).random((4, len(others))), columns=others)
    table = LABELS.join(noise).assign(name=NAMES, recno=[5, 6, 8, 9], N=[1, 2, 3, 4], age=1.5)
    found = reference(tmp_path, table.assign(**{"[\N{GREEK SMALL LETTER ALPHA}/Fe]": 0.2}))
    assert found.names == ["Teff", "FeH", "age", "[\N{GREEK SMALL LETTER ALPHA}/Fe]"]
    np.testing.assert_allclose(found.stars[["e_Teff", "e_FeH"]], noise[["eTeff", "err_FeH"]])


def test_a_column_that_may_or_may_not_be_a_label_is_asked_about(tmp_path):
    table = LABELS.assign(id=NAMES, X=[0.5, 8.1, 7.7, 3.0])
    with pytest.raises(DataError, match=r"whether 'X' should be fitted .* cannon.labels"):
        reference(tmp_path, table)
    assert reference(tmp_path, table, "Teff", "X").names == ["Teff", "X"]
    with pytest.raises(DataError, match=r"'ra' .* cannot be a label"):
        reference(tmp_path, table.assign(ra=1.5), "Teff", "ra")


def test_labels_are_numbered_only_if_no_column_could_be_an_id(tmp_path):
    assert reference(tmp_path, LABELS).numbered
    assert reference(tmp_path, LABELS.assign(APOGEE_ID=NAMES)).stars["source_id"].tolist() == NAMES
    for ids in ({"2MASS": NAMES}, {"KIC": [77, 12, 50, 31]}, {"Unnamed: 0": [3, 1, 2, 0]}):
        with pytest.raises(DataError, match=r"could hold them. Set tables.reference.id"):
            reference(tmp_path, LABELS.assign(**ids))
        assert reference(tmp_path, LABELS.assign(**ids), "Teff", id="row").numbered


@pytest.mark.parametrize("key", ["ids", "apogee_id", "tmass"])
def test_an_npz_gives_its_labels_and_its_spectra_the_same_ids(tmp_path, key):
    pixels = dict.fromkeys(["flux", "flux_error"], np.ones((4, 20)))
    np.savez(tmp_path / "a.npz", labels=LABELS, label_names=[*LABELS], **pixels, **{key: NAMES})
    assert read_reference(tmp_path / "a.npz").stars["source_id"].tolist() == NAMES
    assert read_spectra(tmp_path / "a.npz").source_id.tolist() == NAMES


@pytest.mark.parametrize(
    ("labels", "spectra", "setting", "paired"),
    [
        (None, None, None, [0, 1, 2]),
        ([0, 1, 2], None, None, [0, 1, 2]),
        (None, [7, 3, 5], "row", [7, 3, 5]),
        ([2, 0, 1], None, "number", [2, 0, 1]),
        (None, [7, 3, 5], None, "spectra have ids"),
        (None, [2, 0, 1], None, "spectra have ids"),
        ([2, 0, 1], None, None, "labels have ids"),
        ([1, 2, 3], None, "number", "labels have ids"),
        (None, [7, 3], "row", "3 rows of labels and the 2"),
    ],
)
def test_rows_are_paired_only_without_ids_or_on_request(labels, spectra, setting, paired):
    numbered = [side for side, ids in {"labels": labels, "spectra": spectra}.items() if not ids]
    sides = pd.DataFrame({"source_id": labels or [0, 1, 2]}), pd.Series(spectra or [0, 1, 2])
    if isinstance(paired, str):
        with pytest.raises(DataError, match=paired):
            pair_by_row(*sides, numbered=numbered, id=setting)
    else:
        assert pair_by_row(*sides, numbered=numbered, id=setting)["source_id"].tolist() == paired


def test_a_table_that_counts_from_one_is_not_joined_to_row_numbers():
    require_row_numbers(pd.DataFrame({"source_id": [2, 0]}), 3, "inputs.astrometry")
    with pytest.raises(DataError, match=r"from 0 to 2, but inputs.astrometry has the id 3"):
        require_row_numbers(pd.DataFrame({"source_id": [1, 2, 3]}), 3, "inputs.astrometry")


def test_a_catalogue_to_compare_with_has_each_star_once(tmp_path):
    LABELS.assign(APOGEE_ID=["a", "b", "a", "c"]).to_csv(tmp_path / "a.csv", index=False)
    assert read_abundances(tmp_path / "a.csv", ["FeH"])["FeH"].tolist() == [-1.5, -0.2, -0.7]


def test_two_spectra_of_one_star_match_its_row_once():
    spectra = pd.DataFrame({"source_id": ["a", "a again", "b"], "ra": [5, 5, 9], "dec": 0})
    stars = pd.DataFrame({"ra": [9.0, 5.0], "dec": 0.0, "FeH": [-2, -1]})
    found = join_by_position(stars, spectra, arcsec=1, years=0)
    assert found[["source_id", "FeH"]].to_numpy().tolist() == [["a", -1], ["b", -2]]


def test_sentinels_in_astrometry_and_in_the_parent_catalogue(tmp_path):
    known = {"source_id": [1, 2], "ra": 1, "dec": 1, "parallax": 1, "parallax_error": 1, "ruwe": 1}
    table = pd.DataFrame(known | dict.fromkeys(["radial_velocity", "logg"], (-9999, 2)))
    table.to_csv(path := tmp_path / "stars.csv", index=False)
    np.testing.assert_array_equal(read_astrometry(path)["radial_velocity"], [np.nan, 2])
    np.testing.assert_array_equal(read_parent(path)["logg"], [np.nan, 2])


def test_sodium_is_no_missing_value():
    assert read_solar_scale(ROOT / "resources/solar/grevesse2007.csv")["Na"] == 6.17
