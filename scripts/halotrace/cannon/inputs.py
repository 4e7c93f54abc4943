"""What the Python API is given, cleaned as the workflow cleans its files."""

import logging

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ids
from halotrace.cannon.flux_model import as_spectra
from halotrace.cleaning.cells import as_arrow, to_text
from halotrace.cleaning.names import find_name
from halotrace.cleaning.spectra import clean_pixels, clean_wavelength
from halotrace.cleaning.tables import clean_ids, clean_labels, columns_of, distinct_rows
from halotrace.errors import DataError
from halotrace.labels import label_columns

log = logging.getLogger("halotrace")


def clean_spectra(
    flux: Floats, flux_error: Floats, source_id: Ids | None = None
) -> tuple[Floats, Floats, Ids]:
    """Plain (stars, pixels) arrays, and ids, which are by default the row numbers."""
    flux, flux_error = as_spectra(*clean_pixels(flux, flux_error))
    if source_id is None or not len(flux):
        return flux, flux_error, np.arange(len(flux))
    return flux, flux_error, clean_ids(source_id)


def clean_training_set(
    labels: pd.DataFrame, flux: Floats, flux_error: Floats, wavelength: Floats | None
) -> tuple[pd.DataFrame, Floats, Floats, Floats | None]:
    """The same four, with one row for each star that has every label."""
    flux, flux_error, _ = clean_spectra(flux, flux_error)
    cleaned = clean_labels(labels)
    if len(cleaned) != len(flux):
        raise DataError(
            f"There are {len(cleaned)} rows of labels for {len(flux)} spectra. "
            "Give one row of labels for each spectrum."
        )
    known = cleaned[label_columns(cleaned.columns)].notna()
    kept = known.all(axis=1).to_numpy()
    if not kept.any():
        raise DataError(
            f"No training star has every label: '{known.sum().idxmin()}' is missing for "
            f"{len(known) - known.sum().min()} of {len(known)}. Leave out that label."
        )
    kept = kept & distinct_rows(labels)
    if not kept.all():
        log.warning("%d rows lack a label or repeat a star, and are left out.", np.sum(~kept))
        cleaned = cleaned[kept].reset_index(drop=True)
        flux = flux[kept]
        flux_error = flux_error[kept]
    # Spectra that were read without wavelengths have NaN for them.
    if wavelength is None or np.isnan(np.asarray(wavelength, dtype=float)).all():
        return cleaned, flux, flux_error, None
    return cleaned, flux, flux_error, clean_wavelength(wavelength)


def clean_lines(lines: pd.DataFrame) -> pd.DataFrame:
    """``element`` and ``wavelength`` in Angstrom, for the rows that have both."""
    columns = columns_of(lines)
    element = find_name(columns, "element", "species")
    wavelength = find_name(columns, "wavelength")
    if element is None or wavelength is None:
        raise DataError(
            f"The line list has the columns {list(columns)}. It needs 'element' and 'wavelength'."
        )
    symbols = to_text(as_arrow(columns[element])).to_numpy()
    is_given = ~pd.isna(symbols) & ~pd.isna(as_arrow(columns[wavelength]).to_pandas())
    rows = np.flatnonzero(is_given)
    values = clean_wavelength(np.take(columns[wavelength], rows, 0)) if len(rows) else np.empty(0)
    return pd.DataFrame({"element": symbols[rows], "wavelength": values})
