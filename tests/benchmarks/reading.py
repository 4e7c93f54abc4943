"""Reading one bulk file of mock spectra on one core, beside astropy and ``gzip -dc``."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from astropy.table import Table

from halotrace.mock.rvs import write_bulk
from halotrace.mock.stars import draw_stars
from halotrace.spectra import read_spectra
from tests.benchmarks.timing import cpu_seconds
from tests.support.survey import spectra_of


def with_astropy(path):
    table = Table.read(path, format="ascii.ecsv", fill_values=("null", "0"))
    return np.stack(table["flux"]), np.stack(table["flux_error"])


def bulk_file(stars):
    """The seconds that we, astropy and gzip take."""
    truth = draw_stars(stars, seed=1)
    with tempfile.TemporaryDirectory() as folder:
        write_bulk([(truth, *spectra_of(truth))], path := Path(folder, "Rvs_000000-786431.csv.gz"))
        read_spectra(path)
        (ours, fast), ((flux, _), slow) = (
            cpu_seconds(read_spectra, path),
            cpu_seconds(with_astropy, path),
        )
        start = time.perf_counter()
        subprocess.run(["gzip", "-dc", path], stdout=subprocess.DEVNULL, check=True)
        unpacking = time.perf_counter() - start
    np.testing.assert_array_equal(ours.flux, flux)
    return fast, slow, unpacking


def main():
    for stars in (300, 3000):
        fast, slow, unpacking = bulk_file(stars)
        print(f"{stars} spectra: {fast:.2f} s; astropy {slow:.2f} s; gzip -dc {unpacking:.2f} s")


if __name__ == "__main__":
    main()
