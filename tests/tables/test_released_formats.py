"""What users stored with a release opens whole."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.table import Table

from halotrace.errors import DataError
from halotrace.spectra import read_spectra
from halotrace.tables.models import load_model
from halotrace.tables.parquet import read_metadata, read_table
from tests.support.survey import ROOT

FORMAT_1 = ROOT / "tests/fixtures/format_1"
LABELS = ["Teff", "logg", "FeH", "MgFe"]


def test_a_store_keeps_its_ids_and_wavelengths():
    spectra = read_spectra(FORMAT_1 / "store.parquet")
    assert spectra.source_id.tolist() == [4295806720000000001 + 1001 * n for n in range(150, 170)]
    np.testing.assert_array_equal(spectra.wavelength, 5000 + 0.5 * np.arange(64))
    stored = pd.read_parquet(FORMAT_1 / "store.parquet")
    np.testing.assert_array_equal(spectra.flux, np.stack(stored["flux"]))
    np.testing.assert_array_equal(spectra.flux_error, np.stack(stored["flux_error"]))


@pytest.mark.parametrize(("file", "prefix"), [("model", ""), ("plain_model", "plain_")])
def test_a_model_gives_the_labels_that_it_gave_then(file, prefix):
    spectra = read_spectra(FORMAT_1 / "store.parquet")
    model = load_model(FORMAT_1 / f"{file}.parquet")
    now = model.infer(spectra.flux, spectra.flux_error, 10, source_id=spectra.source_id)
    then = pd.read_parquet(FORMAT_1 / "labels.parquet")
    for name in LABELS:
        error = then[f"e_{prefix}{name}"]
        assert ((now[name] - then[prefix + name]).abs() < 0.01 * error).all()
        np.testing.assert_allclose(now[f"e_{name}"], error, rtol=0.01)


def test_a_catalogue_opens_with_its_units_and_settings():
    stars = read_table(FORMAT_1 / "stars.parquet")
    about = read_metadata(FORMAT_1 / "stars.parquet")
    assert (about["format"], about["version"], about["units"]["Teff"]) == (1, "0.2.0", "K")
    assert about["settings"]["infer_labels"]["realisations"] == 10
    table = Table.read(FORMAT_1 / "stars.fits", mask_invalid=False)
    assert table.colnames == list(stars)
    for name, values in stars.items():
        np.testing.assert_array_equal(table[name], values)


@pytest.mark.parametrize("read", [load_model, read_spectra, read_metadata])
def test_a_file_of_a_later_format_is_refused(read, tmp_path):
    table = pa.table({"source_id": [1]}, metadata={"halotrace": '{"format": 99}'})
    pq.write_table(table, tmp_path / "later.parquet")
    with pytest.raises(DataError, match=r"later\.parquet.*format 99 is from a newer halotrace"):
        read(tmp_path / "later.parquet")
