"""FITS copies of the catalogues."""

import json
from collections.abc import Mapping

import astropy.units as u
import pandas as pd
from astropy.io import fits
from astropy.table import Table

from halotrace.labels import unit_of_column
from halotrace.tables.files import PathLike, writing
from halotrace.tables.parquet import FORMAT_VERSION, Metadata


def write_fits(
    frame: pd.DataFrame, path: PathLike, metadata: Metadata, units: Mapping[str, str] | None = None
) -> None:
    """A binary table with units, and the provenance in ``MOCK``, ``VERSION`` and ``PROVENAN``."""
    # FITS has no signed byte, and astropy would write one as a logical.
    small = {name: "int16" for name, dtype in frame.dtypes.items() if dtype == "int8"}
    hdu = fits.table_to_hdu(Table.from_pandas(frame.astype(small)))
    for column in hdu.columns:
        # The FITS standard has no "dex": logarithmic ratios go without a unit.
        if (unit := unit_of_column(column.name, units)) not in ("", "dex"):
            column.unit = u.Unit(unit).to_string("fits")
    hdu.header["MOCK"] = (bool(metadata.get("mock")), "true if this is not real data")
    hdu.header["VERSION"] = (metadata.get("version", ""), "of halotrace")
    hdu.header["FORMAT"] = FORMAT_VERSION
    hdu.header["PROVENAN"] = json.dumps(dict(metadata))
    with writing(path) as scratch:
        hdu.writeto(scratch, overwrite=True)
