"""Damaged files give a result or a DataError, quickly and in little memory."""

import logging
import time
import tracemalloc
import warnings

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table

from halotrace.errors import DataError
from halotrace.spectra import read_spectra
from halotrace.surveys.lists import read_ids
from halotrace.surveys.mapped import read_mapped
from halotrace.surveys.reference import read_reference
from tests.support.files import STAR_UNITS, TABLE_WRITERS, random_stars

MAX_SECONDS = 3
MAX_BYTES = 200 * 10**6
PIECES = [
    *(bytes([sign]) for sign in b",;\t| \n\r\"'#[]()-.e0\x00\xff"),
    b"nan", b"9" * 30, b"1e999", b"source_id", b"\n\n", b"[" * 2000, b"1," * 2000,
]  # fmt: skip


def samples(folder):
    """Small sound files, each with a reader."""
    stars = random_stars(np.random.default_rng(0), 6).fillna(4000).assign(radial_velocity=9.0)
    table = Table.from_pandas(stars, units={name: units[0] for name, units in STAR_UNITS.items()})
    columns = {name: name for name in STAR_UNITS}
    for name, write in TABLE_WRITERS.items():
        write(table, folder / name)
        yield name, lambda path: read_mapped(path, id=None, columns=columns, text_columns={})
    yield "plain.csv", read_reference
    (folder / "list.txt").write_text("My stars\nid\nHD 1\nHD 2\n")
    yield "list.txt", read_ids
    pixels = {"wavelength": 5000.0 + np.arange(12), "flux": np.ones(12), "err": np.ones(12)}
    rows = {"source_id": [1, 2], **{name: [values] * 2 for name, values in pixels.items()}}
    Table(pixels).write(folder / "pixels.csv")
    for name in ("rows.ecsv", "rows.parquet", "rows.fits"):
        Table(rows).write(folder / name)
    np.savez(folder / "rows.npz", **rows, labels=[[4000], [5000]], label_names=["Teff"])
    header = fits.Header({"CRVAL1": 5000, "CDELT1": 1, "CUNIT1": "Angstrom"})
    hdus = [fits.PrimaryHDU(pixels["flux"], header), fits.ImageHDU(pixels["err"], name="ERR")]
    fits.HDUList(hdus).writeto(folder / "image.fits")
    for name in ("pixels.csv", "rows.ecsv", "rows.parquet", "rows.fits", "rows.npz", "image.fits"):
        yield name, read_spectra
    yield "rows.npz", read_reference


def damaged(content, rng, *, is_text):
    content = bytearray(content)
    # Most of a FITS file is padding.
    filled = np.flatnonzero(~np.isin(content, [0, 32]))
    for _ in range(rng.integers(1, 4)):
        place = rng.choice(filled)
        piece = PIECES[rng.integers(len(PIECES))]
        content[place : place + (rng.integers(12) if is_text else len(piece))] = piece
    return content[: rng.integers(len(content))] if rng.random() < 0.1 else content


@pytest.fixture
def traced_memory():
    tracemalloc.start()
    yield
    tracemalloc.stop()


@pytest.mark.usefixtures("traced_memory")
@pytest.mark.parametrize("rounds", [1, pytest.param(100, marks=pytest.mark.acceptance)])
def test_damage_gives_a_result_or_a_data_error(tmp_path, caplog, rounds):
    caplog.set_level(logging.ERROR, "halotrace")
    rng = np.random.default_rng(rounds)
    outcomes = {"read": 0, "refused": 0}
    faults = []
    for name, read in samples(tmp_path):
        read(tmp_path / name)
        path = tmp_path / f"damaged {name}"
        is_text = not name.endswith(("fits", "parquet", "npz"))
        for _ in range(rounds):
            path.write_bytes(damaged((tmp_path / name).read_bytes(), rng, is_text=is_text))
            tracemalloc.reset_peak()
            start = time.process_time()
            try:
                with warnings.catch_warnings(action="ignore"):
                    read(path)
                outcomes["read"] += 1
            except DataError:
                outcomes["refused"] += 1
            except Exception as error:
                faults.append(f"{name}: {error!r}"[:200])
            seconds = time.process_time() - start
            _, peak = tracemalloc.get_traced_memory()
            if seconds > MAX_SECONDS or peak > MAX_BYTES:
                faults.append(f"{name}: {seconds:.1f} s and {peak / 1e6:.0f} MB")
    print(outcomes)
    assert not faults, "\n".join(dict.fromkeys(faults))
