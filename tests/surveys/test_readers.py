"""The halo surveys' readers, column mappings, and joins by other ids or by position."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table

from halotrace.errors import DataError
from halotrace.selection.positions import in_magellanic_clouds, match_positions
from halotrace.surveys.apogee import read_apogee, select_apogee
from halotrace.surveys.gaia import read_astrometry
from halotrace.surveys.gaia_eso import read_gaia_eso
from halotrace.surveys.gspspec import select_gspspec
from halotrace.surveys.ids import translate_ids
from halotrace.surveys.lists import read_ids
from halotrace.surveys.mapped import read_mapped
from halotrace.surveys.members import read_clusters
from halotrace.surveys.reference import read_reference

BIG = 6_000_000_000_000_000_001
ESO = pd.DataFrame(
    {
        "OBJECT": ["a", "b"],
        "RA": 1.5,
        "DECLINATION": -2.5,
        "VRAD": 3.0,
        "TEFF": 4500.0,
        "LOGG": 1.5,
        "FEH": -1.5,
    }
).assign(MG1=[6.33, 6.43], **{f"E_{name}": 0.1 for name in ("VRAD", "TEFF", "LOGG", "FEH", "MG1")})


@pytest.mark.parametrize("name", ["apogee_allstar.fits", "apogee_allstarlite.csv"])
def test_real_apogee_rows(real_data, name):
    path = real_data / "archive-rows" / name
    theirs, ours = Table.read(path), read_apogee(path)
    assert ours["source_id"].tolist() == np.ma.filled(theirs["GAIAEDR3_SOURCE_ID"], 0).tolist()
    magnesium = np.where(theirs["MG_FE_FLAG"] == 0, np.ma.filled(theirs["MG_FE"], np.nan), np.nan)
    np.testing.assert_allclose(ours["MgFe"], magnesium)
    kept = (theirs["EXTRATARG"] & 16 == 0) & (ours["source_id"] > 0)
    assert select_apogee(path).table()["remaining"][2] == kept.sum()


@pytest.mark.filterwarnings("ignore::astropy.units.UnitsWarning")
@pytest.mark.parametrize("name", ["gaia_source.csv", "gaia_with_distances.fits"])
def test_the_ids_of_real_gaia_exports(real_data, name):
    theirs = Table.read(real_data / "archive-rows" / name)
    theirs.rename_columns(theirs.colnames, [column.lower() for column in theirs.colnames])
    ours = read_ids(real_data / "archive-rows" / name)
    assert set(ours["source_id"]) == set(theirs["source_id"].tolist())


def save(table, path):
    if path.suffix == ".parquet":
        table.to_parquet(path)
    elif path.suffix == ".txt":
        path.write_text(
            "\ufeffMy stars\n\n"
            + table.rename(columns=str.lower).to_csv(sep=";", index=False, decimal=",")
            + ";;\n"
        )
    else:
        Table.from_pandas(table).write(path, format={".vot": "votable"}.get(path.suffix))
    return path


@pytest.mark.parametrize("suffix", [".fits", ".csv", ".ecsv", ".vot", ".parquet", ".txt"])
def test_gaia_eso_and_a_member_list_in_any_format(tmp_path, suffix):
    stars = read_gaia_eso(save(ESO, tmp_path / f"ges{suffix}"), {"Mg": 7.53, "Cr": 5.64})
    assert stars["MgFe"].tolist() == pytest.approx([0.3, 0.4])
    members = pd.DataFrame(
        {"SOURCE_ID": [BIG, BIG + 2], "Cluster": "M 4", "memberprob": [0.9, 0.2]}
    )
    found = read_clusters(save(members, tmp_path / f"members{suffix}"), min_membership=0.5)
    assert found[["source_id", "cluster"]].to_numpy().tolist() == [[BIG, "M 4"]]


def test_gaia_eso_that_is_already_relative_is_refused(tmp_path):
    with pytest.raises(DataError, match="absolute scale"):
        read_gaia_eso(save(ESO.assign(MG1=0.3), tmp_path / "ges.csv"), {"Mg": 7.53})


def test_the_cluster_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "clusters.zip", "w") as archive:
        archive.writestr("profiles/NGC_104.txt", "# r density\n1 2\n")
        archive.writestr(
            "catalogues/NGC_104.txt",
            f"# source_id  ra  plx memberprob\n{BIG}  6.0  nan 1.0\n{BIG + 2} 6.1 0.2 0.1\n",
        )
    found = read_clusters(tmp_path / "clusters.zip", min_membership=0.5)
    assert found[["source_id", "cluster"]].to_numpy().tolist() == [[BIG, "NGC_104"]]


def test_gspspec_drops_quasars_and_stars_without_a_metallicity(tmp_path):
    stars = pd.DataFrame(
        {
            "source_id": [1, 2, 3],
            "mh_gspspec": [-1, -2, np.nan],
            "in_qso_candidates": [False, True, False],
        }
    )
    others = [
        "ra",
        "dec",
        "parallax",
        "parallax_error",
        "ruwe",
        "teff_gspspec",
        "logg_gspspec",
        "alphafe_gspspec",
    ]
    stars = stars.assign(**dict.fromkeys(others, 1.0), mh_gspspec_lower=-1.2, mh_gspspec_upper=-0.9)
    stars["teff_gspspec"] = 4500.0
    found = select_gspspec(save(stars, tmp_path / "gaia.fits")).stars
    assert (found["source_id"].tolist(), found["e_MH"].item()) == ([1], pytest.approx(0.15))


def test_the_clouds_go_and_the_cluster_in_front_stays():
    stars = pd.DataFrame(
        [[80, -69, 1.9, 0.3], [15.8, -70.8, 6.7, -2.5], [200, 10, 1.9, 0.3]],
        columns=["ra", "dec", "pmra", "pmdec"],
    )
    assert in_magellanic_clouds(stars).tolist() == [True, False, False]


def test_positions_match_across_the_epochs_and_the_origin():
    gaia = pd.DataFrame(
        {
            "ra": [0.0005, 50, np.nan],
            "dec": [60, 0, 0],
            "pmra": [300, np.nan, 0],
            "pmdec": [-200, np.nan, 0],
        }
    )
    then = SkyCoord(0.0005, 60, unit="deg").spherical_offsets_by(
        *(np.array([-4.8, 3.2]) * SkyCoord(1 / 3600, 0, unit="deg").ra)
    )
    stars = pd.DataFrame(
        {"ra": [50, then.ra.deg, 50, np.nan], "dec": [0.9 / 3600, then.dec.deg, 1.1 / 3600, 0]}
    )
    assert match_positions(stars, gaia, arcsec=1, years=-16).tolist() == [1, 0, -1, -1]


def test_dr2_and_apogee_ids_become_dr3s(tmp_path):
    pairs = pd.DataFrame({"dr2_source_id": [BIG, BIG, BIG, 5], "dr3_source_id": [1, BIG + 2, 3, 4]})
    save(
        pairs.assign(angular_distance=[1, 2, 90, 3], magnitude_difference=[4, 0.1, 0, 0]),
        tmp_path / "near.csv",
    )
    (tmp_path / "ids.csv").write_text(f"Gaia DR2 {BIG},,\nGaia DR2 99,,\n")
    found = translate_ids(read_ids(tmp_path / "ids.csv"), [tmp_path / "near.csv"], ["dr2", "dr3"])
    assert found["source_id"].tolist() == [BIG + 2]
    save(
        pd.DataFrame({"APOGEE_ID": ["2M1+2", "2M3-4"], "GAIAEDR3_SOURCE_ID": [BIG, 0]}),
        tmp_path / "allStar.fits",
    )
    (tmp_path / "names.txt").write_text("2M3-4\n2M1+2\n")
    found = translate_ids(
        read_ids(tmp_path / "names.txt"), [tmp_path / "allStar.fits"], ["apogee", "dr3"]
    )
    assert found["source_id"].tolist() == [BIG]


@pytest.mark.parametrize("top", ["", "source_id\n", "My GSE stars\n\nid\n"])
def test_a_list_of_one_column(tmp_path, top):
    (tmp_path / "ids.csv").write_text(f"{top}{BIG}\n{BIG + 2}\n")
    assert read_ids(tmp_path / "ids.csv")["source_id"].tolist() == [BIG, BIG + 2]


def test_mappings_convert_units_from_the_config_or_the_file(tmp_path):
    table = Table(
        {"name": ["a"], "A": [15.0], "D": [2.0], "plx": [0.002], "V": [3000.0], "T": [4.5]},
        units={"V": "m/s", "T": "kK"},
    )
    table.write(path := tmp_path / "stars.fits")
    columns = {"ra": "A", "dec": "D", "parallax": "plx", "radial_velocity": "V"}
    options = {"id": "name", "columns": columns, "units": {"parallax": "arcsec"}}
    for stars in (read_astrometry(path, **options), read_mapped(path, text_columns={}, **options)):
        assert stars[list(columns)].to_numpy()[0].tolist() == pytest.approx([15, 2, 2, 3])
    assert read_reference(path, id="name", columns={"Teff": "T"}).stars["Teff"].tolist() == [4500]
    with pytest.raises(DataError, match="'K' is no unit for 'parallax'"):
        read_astrometry(path, **options | {"units": {"parallax": "K"}})


def test_a_solar_scale_need_not_have_magnesium(tmp_path):
    path = save(ESO.assign(CR1=4.2, E_CR1=0.1), tmp_path / "ges.csv")
    stars = read_gaia_eso(path, {"Cr": 5.64})
    assert stars["CrFe"].tolist() == pytest.approx([0.06, 0.06]) and "MgFe" not in stars
