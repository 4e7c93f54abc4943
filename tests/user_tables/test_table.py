import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

from halotrace.errors import DataError
from halotrace.mock.catalogues import mock_galah
from halotrace.mock.stars import draw_stars
from halotrace.surveys.gaia import read_astrometry, read_parent
from halotrace.surveys.reference import read_reference
from halotrace.tables.files import writing

CLEAN = """\
source_id,name,Teff,e_Teff,FeH
6809018744787777025,a,4500.5,60,-0.25
51670728611455361,b,4800,70,
4268620287278693121,c,5100,80,0.125
"""
EXPECTED = pd.DataFrame(
    {
        "source_id": [6809018744787777025, 51670728611455361, 4268620287278693121],
        "Teff": [4500.5, 4800, 5100],
        "FeH": [-0.25, np.nan, 0.125],
        "e_Teff": [60.0, 70, 80],
    }
)
AS_SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "european": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": CLEAN.replace("70,", "70,nan").replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "capitals": CLEAN.upper(),
    "titled": "My giants, 2026\n\n" + CLEAN,
    "spreadsheet title": "My giants,,,,\n,,,,\n" + CLEAN + ",,,,\n",
    "blank rows": CLEAN.replace("\n", "\n\n  \n"),
    "commented header": "# made by numpy\n# " + CLEAN,
    "null": CLEAN.replace("70,", "70,null"),
    "sentinel": CLEAN.replace("70,", "70,-9999.99"),
    "designations": CLEAN.replace("\n", "\nGaia DR3 ", 3),
    "row without id": CLEAN + ",d,1,1,1\n",
}


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=list(AS_SAVED))
def test_text_as_people_save_it(tmp_path, text):
    (tmp_path / "labels.csv").write_bytes(text.encode())
    pd.testing.assert_frame_equal(
        read_reference(tmp_path / "labels.csv", ["Teff", "FeH"]).stars, EXPECTED
    )


@pytest.mark.parametrize("name", ["t.fits", "t.fits.gz", "t.ecsv", "t.vot", "t.parquet", "t.csv"])
def test_every_format_gives_the_same_table(tmp_path, name):
    Table.from_pandas(EXPECTED.assign(name="x", flag_x=0)).write(
        tmp_path / name, format="votable" if name == "t.vot" else None
    )
    reference = read_reference(tmp_path / name)
    assert reference.names == ["Teff", "FeH"]
    pd.testing.assert_frame_equal(reference.stars, EXPECTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("6809018744787777025", "6.80902E+18"), "rounded"),
        (
            "source_id,Teff,FeH\n" + "".join(f"680901874478{n}770000,1,1\n" for n in "123"),
            "rounded",
        ),
        (CLEAN.replace("FeH", "Fe"), "no column 'FeH'"),
        (CLEAN.replace("4800", "hot"), "'hot' in data row 2 of the column 'Teff'"),
        (CLEAN.replace("4800", '"4,800"'), "'4,800' .* not a number"),
        (CLEAN.replace("name", "Teff"), "could each be 'Teff'"),
        (CLEAN + "Total,,1,1,1\n", "'Total' sums up"),
        (CLEAN[:-10], "truncated"),
        ("", "no table"),
    ],
)
def test_bad_text_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(DataError, match=f"labels.csv: .*{message}"):
        read_reference(tmp_path / "labels.csv", ["Teff", "FeH"])


def test_galah_is_the_same_from_fits_and_from_text(tmp_path):
    galah = mock_galah(draw_stars(500, seed=3), size=400, seed=3)
    Table.from_pandas(galah).write(tmp_path / "galah.fits")
    galah.rename(columns=str.upper).to_csv(tmp_path / "galah.csv", index=False)
    first, second = (read_reference(tmp_path / f"galah.{kind}") for kind in ("fits", "csv"))
    pd.testing.assert_frame_equal(first.stars, second.stars)
    valid = galah[galah["gaiadr3_source_id"] > 0]
    assert first.is_galah and len(valid) < len(galah)
    np.testing.assert_array_equal(first.stars["source_id"], valid["gaiadr3_source_id"])
    np.testing.assert_array_equal(first.stars["CeFe"], valid["ce_fe"])


def test_rows_that_disagree_about_a_star_are_refused(tmp_path):
    (tmp_path / "parent.csv").write_text("source_id,logg_gspspec\n7,2.0\n7,2.0\n8,3\n")
    assert read_parent(tmp_path / "parent.csv")["logg"].tolist() == [2, 3]
    (tmp_path / "parent.csv").write_text("source_id,logg\n7,2.0\n7,4.0\n")
    with pytest.raises(DataError, match="star 7 has several rows"):
        read_parent(tmp_path / "parent.csv")


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(OSError, match="full"), writing(tmp_path / "out") as scratch:
        scratch.write_text("half")
        raise OSError("the disk is full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_real_gaia_export(real_data):
    path = real_data / "archive-rows/gaia_source.csv"
    stars = read_astrometry(path)
    pd.testing.assert_frame_equal(stars, pd.read_csv(path)[stars.columns])


def test_real_galah_dr3_is_refused(real_data):
    with pytest.raises(DataError, match="this is GALAH DR3"):
        read_reference(real_data / "archive-rows/galah_dr3.csv")
