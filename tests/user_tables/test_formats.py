"""One table in every format, unit and order gives one result, and a doubtful one is refused."""

import gzip
import logging

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import Table

from halotrace.errors import DataError
from halotrace.surveys.lists import read_ids
from halotrace.surveys.mapped import read_mapped
from tests.support.files import STAR_UNITS, TABLE_WRITERS, random_stars

GAIA = 5_100_200_300_400_500_601 + 128 * np.arange(12)


def read(path, *names, id=None, units=None, **columns):
    columns |= {name: name for name in names}
    return read_mapped(path, id=id, columns=columns, text_columns={}, units=units)


def from_text(tmp_path, text, *names, **options):
    (tmp_path / "stars.txt").write_text(text)
    return read(tmp_path / "stars.txt", *names, **options)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", TABLE_WRITERS)
def test_any_format_unit_and_order_gives_the_same_stars(tmp_path, name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    stars = random_stars(rng)
    rows = rng.permutation(len(stars))
    table = Table()
    for column in rng.permutation(stars.columns).tolist():
        values = stars[column].to_numpy()[rows]
        unit = None
        if column in STAR_UNITS:
            ours, *_ = STAR_UNITS[column]
            unit = ours if name.startswith("plain") else str(rng.choice(STAR_UNITS[column]))
            values = u.Unit(ours).to(unit, values)
        hidden = np.ma.array(np.where(pd.isna(values), 77, values), mask=pd.isna(values))
        swapped = name.endswith(".fits") and rng.random() < 0.5
        heading = column.upper() if rng.random() < 0.5 else column
        table[heading] = hidden.astype(hidden.dtype.newbyteorder(">" if swapped else "="))
        table[heading].unit = unit
    TABLE_WRITERS[name](table, tmp_path / name)
    found = read(tmp_path / name, *stars.columns[1:])
    pd.testing.assert_frame_equal(found, stars.iloc[rows].reset_index(drop=True), rtol=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "# Star Dist\n# - pc\nHD1 2000\nHD2 3000\n",
        "Star,Dist\n,pc\nHD1,2000\nHD2,3000\n",
        "Name\tDist\tF\n \tpc\tmW/m2\n---\t--\t--\nHD1\t2000\t1\nHD2\t3000\t1\n",
        "Star,Dist [pc]\nHD1,2000\nHD2,3000\n",
        "# |pc\n#---|----\nStar|Dist\nHD1|2000\nHD2|3000\n",
        "| Star | Dist |\n|------|------|\n| HD1 | 2 |\n| HD2 | 3 |\n",
        "Two stars\nStar Dist\nHD1\t 2\nHD2  3.0D+00\n",
        "Star,Dist\nHD1,2\n#HD9,7\n# checked twice\nHD2,3\n",
        'Star,Dist,note\nHD1,2,"on two\nlines"\nHD2,3,5" slit\n',
    ],
)
def test_units_titles_and_comments_in_text(tmp_path, text):
    stars = from_text(tmp_path, text, distance="Dist")
    assert stars.to_dict("list") == {"source_id": ["HD1", "HD2"], "distance": [2, 3]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,Teff\nHD1,4400\nHD2,4600\nAverage,4500\n", "the row 'Average' sums up"),
        ("Teff,id\n4400,HD1\n4600,HD2\n4500,Mean\n", "'Mean' in 'id' is not a star"),
        ("id;Teff;FeH\nHD1;4.400;-1,5\nHD2;4.600;-1,1\n", "thousands separators"),
        ("id;Teff;FeH\nHD1;4,400;-1.5\nHD2;4,600;-1.1\n", "'4,400' .* not a number"),
        ('id,Teff,note\nHD1,4400,"bright\nHD2,4600,\nHD3,4700,\n', "quotation mark"),
        ('id,note,Teff\nHD1,"a,4400\nHD2,b",4600\nHD3,c,4700\n', "quotation mark"),
        ("HD1,4400\nid,Teff\nHD2,4600\n", "above the column names"),
        ("# id Teff\nHD1\nHD2 4600\nHD3 4700\n", "'HD1' has 1 fields"),
        ("id,Teff\nHD1,3.65\nHD2,3.66\n", "'Teff' cannot be Teff in K"),
    ],
)
def test_text_that_would_lose_or_change_a_row_is_refused(tmp_path, text, cause):
    with pytest.raises(DataError, match=f"stars.txt: .*{cause}"):
        from_text(tmp_path, text, "Teff")


def test_a_list_of_names_keeps_its_first_star(tmp_path):
    for top in ("", "Star name\n", "Members, by eye\n\nstar_id\n"):
        (tmp_path / "list.txt").write_text(f"{top}HD 122563\nBD+20 571\nAlkaid\n")
        found = read_ids(tmp_path / "list.txt")["source_id"].tolist()
        assert found == ["HD 122563", "BD+20 571", "Alkaid"]


@pytest.mark.parametrize(("form", "null"), [("F8.1", "NaN"), ("F8.1", None), ("I8", None)])
def test_viziers_ascii_fits_with_blank_and_null_cells(tmp_path, form, null):
    columns = [
        fits.Column("Source", "I19", array=GAIA[:2]),
        fits.Column("RV", form, unit="KM/S", null=null, array=[12, -4321]),
    ]
    fits.TableHDU.from_columns(columns).writeto(path := tmp_path / "vizier.fits")
    written = b"-4321.0" if form[0] == "F" else b"-4321"
    path.write_bytes(path.read_bytes().replace(written, (null or "").encode().rjust(len(written))))
    stars = read(path, radial_velocity="RV")
    assert stars["source_id"].tolist() == GAIA[:2].tolist()
    np.testing.assert_array_equal(stars["radial_velocity"], [12, np.nan])


def test_a_journals_positions_in_seven_columns(tmp_path):
    fields = [
        (" 1", "A1", "---", "ID"), (" 3- 4", "I2", "h", "RAh"), (" 6- 7", "I2", "min", "RAm"),
        (" 9-12", "F4.1", "s", "RAs"), ("14", "A1", "---", "DE-"), ("15-16", "I2", "deg", "DEd"),
        ("18-19", "I2", "arcmin", "DEm"), ("21-24", "F4.1", "arcsec", "DEs"),
    ]  # fmt: skip
    rule = "-" * 80
    lines = ["Byte-by-byte Description of file: table1.mrt", rule]
    lines += ["Bytes Format Units Label Explanations", rule]
    lines += [" ".join([*field, "As its name says"]) for field in fields]
    (tmp_path / "table1.mrt").write_text("\n".join([*lines, rule, "a 10 30 36.0 -00 30 36.0"]))
    stars = read(tmp_path / "table1.mrt", "ra", "dec")
    assert stars.loc[0, ["ra", "dec"]].tolist() == pytest.approx([157.65, -0.51])


@pytest.mark.parametrize(
    "others",
    [
        {"Source": ["APOGEE DR17", "GALAH DR4"] * 6},
        {"id": np.arange(12)},
        {"ID": np.arange(1, 13), "Source": [1, 2, 3] * 4},
    ],
)
@pytest.mark.parametrize("name", ["star_id", "GaiaDR3", "APOGEE_ID"])
def test_the_id_is_not_a_category_or_a_counter(tmp_path, others, name):
    pd.DataFrame({**others, name: GAIA, "FeH": -1}).to_csv(tmp_path / "stars.csv", index=False)
    assert read(tmp_path / "stars.csv", "FeH")["source_id"].tolist() == GAIA.tolist()


def test_a_counter_of_visits_yields_to_the_stars_names(tmp_path):
    text = "id,Name,FeH\n1,HD 1,-1\n2,HD 2,-2\n3,HD\N{NO-BREAK SPACE}1,-1\n"
    assert from_text(tmp_path, text, "FeH")["source_id"].tolist() == ["HD 1", "HD 2", "HD 1"]


def test_ids_under_an_unusual_name_must_be_named(tmp_path):
    text = "Source,KIC,FeH\n" + "".join(f"APOKASC,{7000 + 3 * n},-1\n" for n in range(6))
    with pytest.raises(DataError, match=r"'KIC' could hold them. Set the sample's id"):
        from_text(tmp_path, text, "FeH")
    assert len(from_text(tmp_path, text, "FeH", id="KIC")) == 6


def test_stars_without_a_gaia_id_do_not_become_one_star(tmp_path):
    text = f"source_id,FeH\n{GAIA[0]},-1\n0,-2\n0,-3\n-9999,0\n"
    assert from_text(tmp_path, text, "FeH")["source_id"].tolist() == [GAIA[0]]


def test_a_unit_at_the_end_of_a_name_counts_only_if_it_fits(tmp_path):
    text = "id,dist_pc,v_rad\na,200,50\n"
    stars = from_text(tmp_path, text, distance="dist_pc", radial_velocity="v_rad")
    assert stars.loc[0, ["distance", "radial_velocity"]].tolist() == [0.2, 50]


def test_an_error_needs_a_unit_if_its_quantity_is_not_in_ours(tmp_path):
    text = "id,distance,distance_error\na,2000,100\n"
    names = ("distance", "distance_error")
    with pytest.raises(DataError, match="'distance_error' has no unit"):
        from_text(tmp_path, text, *names, units={"distance": "pc"})
    stars = from_text(tmp_path, text, *names, units=dict.fromkeys(names, "pc"))
    assert stars.loc[0, list(names)].tolist() == [2, 0.1]


def test_the_log_says_what_was_understood(tmp_path, caplog):
    caplog.set_level(logging.INFO, "halotrace")
    text = b"Name;D\n;pc\na;1500,5\nb;\nc;-9999\n#d;1\n"
    (tmp_path / "stars.csv.gz").write_bytes(gzip.compress(text))
    read(tmp_path / "stars.csv.gz", distance="D")
    for said in (
        "separated by semicolons, with rows from line 3",
        "decimal commas",
        "source_id from 'Name'",
        "distance from 'D' (pc to kpc): 1 empty cells and 1 sentinels among 3",
        "1 lines among the rows start with #",
    ):
        assert said in caplog.text


def test_a_real_vizier_export(real_data):
    path = real_data / "indo-us/wu2011_vizier.dat"
    stars = read(path, "Teff", "logg", "FeH", "e_FeH")
    theirs = pd.read_csv(path, sep="|", comment="#", skipinitialspace=True)
    assert stars["source_id"].tolist() == theirs["Name"].str.strip().tolist()
    np.testing.assert_array_equal(stars[["Teff", "logg"]], theirs[["Teff", "log(g)"]])
