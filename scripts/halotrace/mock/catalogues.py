"""The mock's GALAH, Gaia and parent catalogues, with the archives' names and types."""

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.random import stream

# Each label's GALAH column, and its error at a S/N of 80.
_MEASURED = {
    "Teff": ("teff", 62.0),
    "logg": ("logg", 0.08),
    "vsini": ("vsini", 1.3),
    "vmic": ("vmic", 0.2),
    "FeH": ("fe_h", 0.055),
    "CaFe": ("ca_fe", 0.045),
    "SiFe": ("si_fe", 0.032),
    "NiFe": ("ni_fe", 0.022),
    "TiFe": ("ti_fe", 0.025),
    "ZrFe": ("zr_fe", 0.07),
    "CeFe": ("ce_fe", 0.08),
    "NdFe": ("nd_fe", 0.06),
}


def mock_galah(truth: pd.DataFrame, *, size: int, seed: int) -> pd.DataFrame:
    """GALAH DR4 allstar rows for ``size`` stars, with repeats and rows that match no spectrum."""
    rng = stream(seed, "mock_galah")
    # Follow-up favours metal-poor stars.
    priority = rng.exponential(size=len(truth)) / np.where(truth["FeH"] < -0.8, 1.2, 1)
    chosen = rng.permutation(np.argsort(priority)[:size])
    extra = len(chosen) // 25
    stars = truth.iloc[np.concatenate([chosen, rng.choice(chosen, 3 * extra)])]
    count = len(stars)
    source_id = stars["source_id"].to_numpy(copy=True)
    source_id[len(chosen) + extra :] += 1
    source_id[count - extra // 4 :] = 0

    snr = rng.lognormal(np.log(120), 0.45, count)
    table = pd.DataFrame(
        {
            "sobject_id": 140_101_000_101_001 + np.arange(count),
            "gaiadr3_source_id": source_id,
            "ra": stars["ra"].to_numpy(),
            "dec": stars["dec"].to_numpy(),
            "flag_sp": _flags(rng, count, 0.08, [1, 4, 8, 16, 32, 2048]),
            "flag_red": _flags(rng, count, 0.01, [1, 2, 4]),
            "flag_fe_h": _flags(rng, count, np.where(stars["FeH"] < -1, 0.35, 0.1), [2]),
        }
    )
    floats = {
        "chi2_sp": rng.lognormal(0.1, 0.55, count),
        "parallax": 1 / stars["distance"].to_numpy() + rng.normal(0, 0.02, count),
        "ruwe": _ruwe(truth, seed)[stars.index],
    }
    for ccd, share in enumerate([0.62, 0.85, 1.0, 0.92], start=1):
        floats[f"snr_px_ccd{ccd}"] = snr * share * rng.lognormal(0, 0.08, count)
    # An error in Teff drags gravity and metallicity with it.
    shared = rng.standard_normal(count)
    for label, (name, typical) in _MEASURED.items():
        error = typical * np.sqrt(0.6 + 0.4 * (80 / snr) ** 2) * rng.lognormal(0, 0.08, count)
        tie = {"Teff": 1.0, "logg": 0.4, "FeH": 0.6}.get(label, 0.0)
        deviate = tie * shared + np.sqrt(1 - tie**2) * rng.standard_t(8, count) / 1.15
        value = stars[label].to_numpy() + error * deviate * np.where(table["flag_sp"], 3, 1)
        if name.endswith("_fe"):
            flag = _flags(rng, count, 0.04 if typical > 0.05 else 0.005, [1, 2, 4])
            value = np.select([flag == 0, flag == 1], [value, value + 0.5], np.nan)
            table[f"flag_{name}"] = flag
        floats[name] = value
        floats[f"e_{name}"] = error
    return pd.concat([table, pd.DataFrame(floats, dtype=np.float32)], axis=1)


def mock_astrometry(truth: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """``gaia_source`` joined to Bailer-Jones distances. Parallaxes carry Gaia's zero point."""
    rng = stream(seed, "mock_astrometry")
    count = len(truth)
    ruwe = _ruwe(truth, seed)
    sigma = 0.016 * ruwe * rng.lognormal(0, 0.2, count)
    correlation = rng.uniform(-0.5, 0.5, count)
    along, across = rng.standard_normal((2, count))
    across = correlation * along + np.sqrt(1 - correlation**2) * across
    velocity_error = np.hypot(0.15, 25 / truth["snr"])
    distance = truth["distance"].to_numpy()
    noise = rng.standard_normal(count)
    # Photometry caps the distance error where the parallax alone says little.
    spread = 1 / np.hypot(1 / (sigma * distance), 1 / 0.2)
    median_pc = 1000 * distance * np.exp(-spread * noise)
    table = truth[["source_id", "ra", "dec", "grvs_mag"]].assign(
        ra_error=0.8 * sigma,
        dec_error=0.7 * sigma,
        parallax=1 / distance - 0.017 + sigma * noise,
        parallax_error=sigma,
        pmra=truth["pmra"] + 1.1 * sigma * along,
        pmra_error=1.1 * sigma,
        pmdec=truth["pmdec"] + sigma * across,
        pmdec_error=sigma,
        pmra_pmdec_corr=correlation,
        ruwe=ruwe,
        radial_velocity=rng.normal(truth["radial_velocity"], velocity_error),
        radial_velocity_error=velocity_error,
        r_med_geo=median_pc,
        r_lo_geo=median_pc * np.exp(-spread),
        r_hi_geo=median_pc * np.exp(spread),
    )
    # Two-parameter solutions have a position and nothing more.
    lost = [name for name in table if str(name).startswith(("parallax", "pm", "ruwe", "r_"))]
    table.loc[rng.random(count) < 0.003, lost] = np.nan
    return table


def mock_parent(truth: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """The catalogue whose gravities choose the giants. A few dwarfs pass for giants in it."""
    rng = stream(seed, "mock_parent")
    return pd.DataFrame(
        {
            "Gaia_dr3_id": truth["source_id"],
            "logg": truth["logg"] + 0.14 * rng.standard_t(3, len(truth)),
            "flag_cannon": _flags(rng, len(truth), 0.03, [1]),
        }
    )


def _ruwe(truth: pd.DataFrame, seed: int) -> Floats:
    rng = stream(seed, "mock_ruwe")
    binary = rng.random(len(truth)) < 0.08
    return rng.lognormal(0, 0.07, len(truth)) + binary * rng.exponential(1.0, len(truth))


def _flags(
    rng: np.random.Generator, count: int, share: float | Floats, values: list[int]
) -> np.typing.NDArray[np.int32]:
    return np.where(rng.random(count) < share, rng.choice(values, count), 0).astype(np.int32)
