"""The mock halo as APOGEE, Gaia-ESO and Vasiliev & Baumgardt would publish it."""

import zipfile
from typing import Any

import numpy as np
import pandas as pd

from halotrace.mock.catalogues import mock_astrometry
from halotrace.random import stream
from halotrace.selection.positions import MAS_PER_DEGREE
from halotrace.tables.files import writing
from halotrace.tables.formats import PathLike

# Each abundance's error in APOGEE at [Fe/H] = -1.
_APOGEE = {
    **{"FeH": 0.025, "MgFe": 0.025, "SiFe": 0.025, "CaFe": 0.045, "OFe": 0.04, "TiFe": 0.07},
    **{"AlFe": 0.04, "NiFe": 0.035, "CrFe": 0.13},
}
# Gaia-ESO's column, the Sun's value, the error and the share of stars measured.
_GAIA_ESO = {
    "MgFe": ("MG1", 7.53, 0.07, 1.0),
    "CrFe": ("CR1", 5.64, 0.1, 0.97),
    "SiFe": ("SI1", 7.51, 0.08, 0.4),
    "AlFe": ("AL1", 6.37, 0.08, 0.3),
    "NiFe": ("NI1", 6.23, 0.08, 0.3),
}


def halo_astrometry(truth: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """Gaia's view. Distance errors grow from 3% at 2 kpc to 16% at 15 kpc."""
    return mock_astrometry(truth.assign(snr=100.0, grvs_mag=13.0), seed=seed)


def mock_apogee(truth: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """allStar rows, with repeated stars, bad flags and failed abundances."""
    rng = stream(seed, "mock_apogee")
    rows = np.r_[: len(truth), rng.choice(len(truth), len(truth) // 20, replace=False)]
    stars, gaia = truth.take(rows), halo_astrometry(truth, seed=seed).take(rows)
    count, repeat = len(rows), np.arange(len(rows)) >= len(truth)
    snr = 45 + rng.lognormal(np.log(110), 0.6, count) * np.where(repeat, 0.3, 1)
    table = {
        "APOGEE_ID": [f"2M{row:08d}+0000000" for row in rows],
        "GAIAEDR3_SOURCE_ID": stars["source_id"].to_numpy(),
        "RA": stars["ra"].to_numpy(),
        "DEC": stars["dec"].to_numpy(),
        "EXTRATARG": np.where(repeat, 16, 0).astype(np.int32),
        "STARFLAG": np.where(rng.random(count) < 0.04, 2**9, 0),
        "ASPCAPFLAG": rng.choice([0, 4, 2**23, 2**34], count, p=[0.87, 0.1, 0.02, 0.01]),
    }
    floats: dict[str, Any] = {
        "SNR": snr,
        "VHELIO_AVG": rng.normal(stars["radial_velocity"], 0.1),
        "VERR": 0.1,
        "TEFF": rng.normal(stars["Teff"], 30),
        "LOGG": rng.normal(stars["logg"], 0.06),
    }
    for name in ("pmra", "pmra_error", "pmdec", "pmdec_error", "parallax", "parallax_error"):
        floats[f"GAIAEDR3_{name.upper()}"] = gaia[name].to_numpy()
    for at in ("med", "lo", "hi"):
        floats[f"GAIAEDR3_R_{at.upper()}_GEO"] = gaia[f"r_{at}_geo"].to_numpy()
    # Lines weaken with metallicity.
    harder = np.sqrt(0.6 + 0.4 * (120 / snr) ** 2) * 10 ** (-0.25 * (stars["FeH"].to_numpy() + 1))
    for name, typical in _APOGEE.items():
        column = "FE_H" if name == "FeH" else f"{name[:-2].upper()}_FE"
        error = typical * (harder**0.5 if name == "FeH" else harder)
        failed = rng.random(count) < 0.4 * (typical - 0.025)
        value = stars[name].to_numpy() + error * rng.standard_t(6, count) / 1.22
        floats |= {column: np.where(failed, np.nan, value), f"{column}_ERR": error}
        table[f"{column}_FLAG"] = np.where(failed, 1, 0).astype(np.int32)
    alpha = (floats["MG_FE"] + floats["SI_FE"] + np.nan_to_num(floats["O_FE"], nan=0.35)) / 3
    floats |= {"M_H": floats["FE_H"] + rng.normal(0, 0.01, count), "M_H_ERR": floats["FE_H_ERR"]}
    floats |= {"ALPHA_M": alpha, "ALPHA_M_ERR": 0.7 * floats["MG_FE_ERR"]}
    return pd.concat([pd.DataFrame(table), pd.DataFrame(floats, dtype=np.float32)], axis=1)


def mock_gaia_eso(truth: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """DR5.1 rows for half of the field and most cluster stars: epoch 2000, and no Gaia id."""
    rng = stream(seed, "mock_gaia_eso")
    stars = truth[rng.random(len(truth)) < np.where(truth["kind"] == "cluster", 0.9, 0.5)]
    count = len(stars)
    back = -16 / MAS_PER_DEGREE
    fe_h = rng.normal(stars["FeH"], 0.06)
    table = {
        "OBJECT": [f"{row:08d}-0000000" for row in stars.index],
        "RA": (stars["ra"] + back * stars["pmra"] / np.cos(np.radians(stars["dec"]))) % 360,
        "DECLINATION": stars["dec"] + back * stars["pmdec"] + rng.normal(0, 0.1 / 3600, count),
        "VRAD": rng.normal(stars["radial_velocity"], 0.4),
        "E_VRAD": 0.4,
        "TEFF": rng.normal(stars["Teff"], 60),
        "E_TEFF": rng.lognormal(np.log(60), 0.2, count),
        "LOGG": rng.normal(stars["logg"], 0.12),
        "E_LOGG": rng.lognormal(np.log(0.12), 0.2, count),
        "FEH": fe_h,
        "E_FEH": 0.06,
    }
    for name, (column, solar, error, share) in _GAIA_ESO.items():
        measured = np.where(rng.random(count) < share, 1, np.nan)
        table[column] = rng.normal(stars[name] + stars["FeH"] + solar, error) * measured
        table[f"E_{column}"] = error * measured
    return pd.DataFrame(table)


def write_cluster_zip(truth: pd.DataFrame, path: PathLike, *, seed: int) -> None:
    """One file for each bound cluster, with its members and some stars that are not."""
    rng = stream(seed, "mock_members")
    field = truth[truth["kind"] == "field"]
    with writing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, members in truth[truth["kind"] == "cluster"].groupby("structure"):
            stars = pd.concat([members, field.sample(min(20, len(field)), random_state=rng)])
            stars["memberprob"] = np.where(stars["kind"] == "cluster", 0.99, 0.01)
            text = stars[["source_id", "ra", "dec", "memberprob"]].to_csv(sep="\t", index=False)
            archive.writestr(f"catalogues/{name}.txt", "# MOCK data\n# " + text)
