import numpy as np
import pandas as pd
import pytest

from halotrace.errors import DataError
from halotrace.selection.giants import select_giants
from halotrace.selection.training import (
    apply_galah_cuts,
    keep_labelled,
    match_reference,
)
from tests.support.survey import DEFAULTS

BIG = 6_809_018_744_787_777_025
GOOD = {
    **{"flag_sp": 0, "flag_red": 0, "flag_fe_h": 0, "flag_ce_fe": 0, "chi2_sp": 1, "CeFe": 0.1},
    **{"galah_teff": 4700, "galah_logg": 2.4, "galah_fe_h": -0.2, "ruwe": 1, "parallax": 0.5},
    **{"galah_snr": 90, "galah_lowest_snr": 60, "galah_abundance_error": 0.1, "snr": 50},
    **{"galah_teff_error": 80, "galah_logg_error": 0.1},
}


def removed_by(change, **cuts):
    """The cuts that remove a star which differs from a good one by ``change``."""
    stars = pd.DataFrame([GOOD, GOOD | change], dtype=np.float32).assign(source_id=[BIG, BIG + 1])
    flow = match_reference(stars.drop(columns="snr"), stars)
    apply_galah_cuts(flow, None, DEFAULTS["cuts"] | cuts, 3.5)
    keep_labelled(flow, ["CeFe"])
    assert flow.stars["source_id"].iloc[0] == BIG
    return flow.table().query("removed > 0")["cut"].tolist()


@pytest.mark.parametrize(
    ("change", "cut"),
    [
        ({"galah_logg": 3.5}, "GALAH log g < 3.5"),
        ({"flag_sp": 4}, "flag_sp = 0"),
        ({"flag_red": 1}, "flag_red = 0"),
        ({"flag_ce_fe": 1}, "flag_ce_fe = 0"),
        ({"galah_teff": 7000}, "GALAH Teff < 7000"),
        ({"galah_fe_h": -2}, "GALAH [Fe/H] > -2"),
        ({"chi2_sp": 4}, "chi2_sp < 4"),
        ({"ruwe": 1.2}, "RUWE < 1.2"),
        ({"ruwe": np.nan}, "RUWE < 1.2"),
        ({"parallax": 0}, "parallax > 0"),
        ({"galah_fe_h": -1, "snr": 24.9}, "RVS S/N >= 25"),
        ({"galah_fe_h": -1, "galah_snr": 29}, "GALAH CCD 3 S/N >= 30"),
        ({"snr": 49}, "metal-rich: RVS S/N >= 50"),
        ({"galah_lowest_snr": 49}, "metal-rich: GALAH S/N in every CCD >= 50"),
        ({"galah_abundance_error": 0.11}, "metal-rich: abundance errors <= 0.1"),
        ({"galah_teff_error": 81}, "metal-rich: Teff error <= 80"),
        ({"galah_logg_error": 0.11}, "metal-rich: log g error <= 0.1"),
        ({"CeFe": np.nan}, "every label is finite"),
    ],
)
def test_each_cut_of_section_3_2(change, cut):
    assert removed_by(change) == [cut]


def test_metal_poor_stars_skip_the_strict_cuts():
    poor = {"galah_fe_h": -0.8, "snr": 25, "galah_lowest_snr": 9, "galah_teff_error": 200}
    assert removed_by(poor) == []


def test_switches():
    assert removed_by({"flag_fe_h": 2}) == []
    assert removed_by({"flag_fe_h": 2}, flag_fe_h=True) == ["flag_fe_h = 0"]
    assert removed_by({"ruwe": 9}, max_ruwe=None) == []
    with pytest.raises(DataError, match=r"empty: none of 2 stars .* Loosen cuts.max_teff"):
        removed_by({}, max_teff=3000)


def test_giants_are_joined_by_exact_id_with_the_best_spectrum_of_each():
    spectra = pd.DataFrame(
        {"source_id": BIG + np.array([0, 1, 1, 2, 3, 4]), "snr": [np.nan, 20, 40, 9, 9, 9]}
    )
    parent = pd.DataFrame(
        {
            "source_id": BIG + np.array([3, 2, 1, 0]),
            "logg": [2, 4, 2, 2],
            "flag_cannon": [1, 0, 0, 0],
        }
    )
    flow = select_giants(spectra, parent, sample="survey", **DEFAULTS["giants"])
    assert flow.stars.index.tolist() == [0, 2]
    assert flow.table()["removed"].tolist() == [0, 1, 1, 1, 1]
