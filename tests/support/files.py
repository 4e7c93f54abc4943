"""Writers of one table in each format that users have."""

import numpy as np
import pandas as pd
from astropy.io import fits

STAR_UNITS = {
    "ra": ["deg", "rad", "arcmin"],
    "dec": ["deg", "rad"],
    "distance": ["kpc", "pc", "Mpc"],
    "pmra": ["mas/yr", "arcsec/yr"],
    "pmdec": ["mas/yr", "arcsec/yr"],
    "radial_velocity": ["km/s", "m/s"],
    "Teff": ["K", "kK"],
}
"""Ours first."""


def random_stars(rng, count=20):
    """Halo stars with Gaia's ids, of which a few lack a velocity or a temperature."""
    stars = pd.DataFrame(
        {
            "source_id": rng.integers(2**60, 2**62, count),
            "ra": rng.uniform(0, 360, count),
            "dec": rng.uniform(-80, 80, count),
            "distance": rng.uniform(0.5, 20, count),
            "pmra": rng.normal(0, 5, count),
            "pmdec": rng.normal(0, 5, count),
            "radial_velocity": rng.normal(0, 150, count),
            "Teff": rng.uniform(4000, 6000, count),
        }
    )
    for name in ("radial_velocity", "Teff"):
        stars.loc[rng.choice(count, 2), name] = np.nan
    return stars


def _cells(table):
    return [["" if cell is np.ma.masked else str(cell) for cell in row] for row in table]


def _units(table):
    return [column.unit.to_string("cds") if column.unit else " " for column in table.itercols()]


def _vizier(delimiter):
    def write(table, path):
        rows = [table.colnames, _units(table), ["-----"] * len(table.columns), *_cells(table)]
        body = "\n".join(delimiter.join(row) for row in rows)
        path.write_text(f"#\n#   VizieR Astronomical Server\n#Title: stars\n\n{body}\n\n")

    return write


def _shouting_fits(table, path):
    hdu = fits.table_to_hdu(table)
    for column in hdu.columns:
        column.unit = column.unit and column.unit.upper().replace("KK", "1000 K")
    hdu.writeto(path)


def _ascii_fits(table, path):
    cells = np.array(_cells(table)).T
    columns = [
        fits.Column(name, "A25", unit=unit.strip(), array=values)
        for name, unit, values in zip(table.colnames, _units(table), cells, strict=True)
    ]
    fits.TableHDU.from_columns(columns).writeto(path)


def _astropy(format=None, **options):
    return lambda table, path: table.write(path, format=format, **options)


TABLE_WRITERS = {
    "binary.fits": _astropy(),
    "masks.fits": _astropy(serialize_method="data_mask"),
    "capitals.fits": _shouting_fits,
    "ascii.fits": _ascii_fits,
    "stars.ecsv": _astropy(),
    "masks.ecsv": _astropy(serialize_method="data_mask", delimiter=","),
    "stars.vot": _astropy("votable"),
    "stars.parquet": _astropy(),
    "journal.txt": lambda table, path: table.write(
        path, format="ascii.mrt", formats={n: ".16f" for n in table.colnames if table[n].unit}
    ),
    "irsa.tbl": _astropy("ascii.ipac"),
    "vizier.tsv": _vizier("\t"),
    "vizier.csv": _vizier(";"),
    "vizier.dat": _vizier("|"),
    "plain.csv": _astropy(),
    "plain.txt": _astropy("ascii.commented_header"),
    "plain.dat": _astropy("ascii.fixed_width"),
}
