import gzip
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
from astropy.io import votable
from astropy.table import Table

from halotrace.errors import DataError
from halotrace.mock.rvs import write_bulk
from halotrace.spectra import iter_spectra, read_spectra
from halotrace.spectra.store import index_stores, read_stored, write_store

IDS = np.array([6_809_018_744_787_777_025, 4_268_620_287_278_693_121, 51_670_728_611_455_361])
NANOMETRES = np.round(np.linspace(846, 870, 2401), 2)
FLUX, ERROR = np.random.default_rng(0).uniform(0.01, 1, (2, 3, 2401)).astype(np.float32)
FLUX[0, :4] = ERROR[0, :4] = FLUX[2, -9:] = ERROR[2, -9:] = np.nan


def assert_as_written(spectra, rows=slice(None)):
    assert spectra.source_id.dtype == np.int64
    assert spectra.flux.dtype == spectra.flux_error.dtype == np.float32
    np.testing.assert_array_equal(spectra.source_id, IDS[rows])
    np.testing.assert_allclose(spectra.wavelength, NANOMETRES * 10)
    np.testing.assert_array_equal(spectra.flux, FLUX[rows])
    np.testing.assert_array_equal(spectra.flux_error, ERROR[rows])


def bulk(path):
    write_bulk([(pd.DataFrame({"source_id": IDS, "ra": 1.0, "dec": 2.0}), FLUX, ERROR)], path)


def array_cells(path, brackets="()", missing="NaN"):
    def cell(values):
        return ", ".join(map(str, values)).replace("nan", missing).join(brackets)

    columns = {"SOURCE_ID": IDS, "flux": map(cell, FLUX), "flux_error": map(cell, ERROR)}
    pd.DataFrame(columns).to_csv(path, index=False)


def star_rows(path, **options):
    Table({"source_id": IDS, "flux": FLUX, "flux_error": ERROR}).write(path, **options)


def variable_length(path, **options):
    table = Table({"source_id": IDS})
    for name, values in {"flux": FLUX, "flux_error": ERROR}.items():
        table[name] = np.empty(3, dtype=object)
        table[name][:] = list(values)
    table.write(path, **options)


def hdf5(path):
    with h5py.File(path, "w") as file:
        file.update({"source_id": IDS, "flux": FLUX, "flux_error": ERROR})


def one_star(path, row):
    """DataLink's file for one star. Only the CSV has the id as a column."""
    table = Table({"wavelength": NANOMETRES, "flux": FLUX[row], "flux_error": ERROR[row]})
    table["wavelength"].unit = "nm"
    if path.suffix == ".csv":
        table.to_pandas().assign(source_id=IDS[row]).to_csv(path, index=False)
    elif path.suffix == ".xml":
        document = votable.from_table(table)
        param = votable.tree.Param(document, name="source_id", datatype="long", value=str(IDS[row]))
        document.get_first_table().params.append(param)
        document.to_xml(str(path), tabledata_format="binary2")
    else:
        table.meta = (
            {"SOURCEID": str(IDS[row])} if path.suffix == ".fits" else {"source_id": int(IDS[row])}
        )
        table.write(path)


WRITERS = {
    "bulk.csv.gz": bulk,
    "round.csv": array_cells,
    "nulls.CSV": lambda path: array_cells(path, "[]", "null"),
    "rows.ecsv": star_rows,
    "rows.fits": star_rows,
    "rows.fits.gz": star_rows,
    "rows.xml": lambda path: star_rows(path, format="votable"),
    "ragged.fits": variable_length,
    "ragged.xml": lambda path: variable_length(path, format="votable"),
    "rows.parquet": star_rows,
    "all.hdf5": hdf5,
    "plain.npz": lambda path: np.savez(path, source_id=IDS, flux=FLUX, flux_error=ERROR),
    "other.npz": lambda path: np.savez_compressed(
        path,
        source_id=IDS.astype(str),
        flux=np.asfortranarray(FLUX, ">f8"),
        err=ERROR,
        wavelength_nm=NANOMETRES,
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_collections(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_as_written(read_spectra(tmp_path / name))


@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_collection_is_refused_by_name(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])
    with pytest.raises(DataError, match=f"{name}: .*truncated"):
        read_spectra(path)


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "fits", "xml"])
def test_datalink_files_alone_in_a_folder_and_in_a_zip(tmp_path, suffix):
    folder = tmp_path / "spectra"
    folder.mkdir()
    with zipfile.ZipFile(tmp_path / "datalink.zip", "w") as file:
        for row, name in enumerate(["RVS-Gaia DR3 a", "RVS_Gaia_DR3_b", "XP_SAMPLED-Gaia DR3 c"]):
            one_star(folder / f"{name}.{suffix}", row)
            file.write(folder / f"{name}.{suffix}", f"{name}.{suffix}")
    (folder / "_MD5SUM.txt").write_text("not spectra")
    assert_as_written(read_spectra(folder / f"RVS_Gaia_DR3_b.{suffix}"), [1])
    for path in (folder, folder / "RVS*", tmp_path / "datalink.zip"):
        assert_as_written(read_spectra(path), [0, 1])


def test_astropy_reads_the_mocks_bulk_files(tmp_path):
    bulk(tmp_path / "bulk.csv.gz")
    table = Table.read(tmp_path / "bulk.csv.gz", format="ascii.ecsv", fill_values=("null", "0"))
    np.testing.assert_array_equal(np.stack(table["flux"]), FLUX)


def test_one_malformed_star_is_left_empty_among_its_neighbours(tmp_path):
    bulk(tmp_path / "bulk.csv.gz")
    text = gzip.decompress((tmp_path / "bulk.csv.gz").read_bytes()).decode()
    (tmp_path / "odd.csv").write_text(text.replace(f"[{FLUX[1, 0]!s},", "["))
    spectra = read_spectra(tmp_path / "odd.csv")
    assert np.isnan(spectra.flux[1]).all()
    assert_as_written(spectra.take([0, 2]), [0, 2])


def test_a_datalink_csv_cut_between_rows_is_refused(tmp_path):
    one_star(path := tmp_path / "star.csv", 0)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:2000]))
    with pytest.raises(DataError, match="stops after 1999 of 2401 pixels"):
        read_spectra(path)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"flux": FLUX}, "no column 'flux_error'"),
        ({"flux": FLUX, "flux_error": ERROR[:2]}, "shape"),
        ({"flux": FLUX, "flux_error": ERROR, "source_id": IDS * 1.0}, "rounded"),
        ({"flux": FLUX, "flux_error": ERROR, "source_id": IDS.astype(object)}, "never unpickled"),
        ({"flux": FLUX, "flux_error": ERROR}, "row numbers would clash"),
        ({"flux": FLUX, "flux_error": ERROR, "wavelength": NANOMETRES - 0.235}, "grid"),
    ],
)
def test_bad_arrays_are_refused(tmp_path, arrays, message):
    bulk(tmp_path / "a.csv.gz")
    np.savez(tmp_path / "b.npz", **arrays)
    with pytest.raises(DataError, match=f"b.npz: .*{message}"):
        read_spectra(tmp_path)


def test_stores_give_back_any_rows_in_any_order(tmp_path):
    flux = np.random.default_rng(1).random((900, 2401), dtype=np.float32)
    stores = [tmp_path / f"{part}.parquet" for part in range(3)]
    for store, rows in zip(stores, np.split(np.arange(900), [600, 600]), strict=True):
        np.savez(
            tmp_path / "a.npz", source_id=rows + IDS[0], flux=flux[rows], flux_error=flux[rows] / 20
        )
        write_store(iter_spectra(tmp_path / "a.npz"), store, {"first_file": "a.npz"})
    index, _ = index_stores(stores)
    np.testing.assert_allclose(index["snr"], 20, rtol=1e-6)
    rows = [899, 3, 256, 600, 255, 599]
    np.testing.assert_array_equal(read_stored(stores, index.iloc[rows]).flux, flux[rows])
    np.testing.assert_array_equal(read_spectra(stores[2]).flux, flux[600:])


def test_real_datalink_spectra(real_data):
    for path in (real_data / "rvs").iterdir():
        spectra, expected = read_spectra(path), pd.read_csv(path)
        assert spectra.source_id.tolist() == [expected["source_id"][0]]
        np.testing.assert_allclose(spectra.flux[0], expected["flux"], rtol=1e-7)
        assert spectra.wavelength[[0, -1]].tolist() == [8460, 8700]


@pytest.mark.parametrize("kind", ["csv", "votable"])
def test_real_zips_without_rvs_are_refused(real_data, kind):
    with pytest.raises(DataError, match="no RVS spectrum"):
        read_spectra(real_data / f"archive-rows/datalink_without_rvs_{kind}.zip")
