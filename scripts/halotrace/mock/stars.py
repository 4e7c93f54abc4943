"""The mock's stars: four populations, each with its own chemistry, motion and place on the sky."""

from dataclasses import dataclass

import astropy.units as u
import numpy as np
import pandas as pd
from astropy.coordinates import ICRS, CartesianDifferential, Galactocentric, SkyCoord
from astropy_healpix import lonlat_to_healpix

from halotrace.arrays import Floats, Ints
from halotrace.random import stream

DWARF_SHARE = 0.12
BARIUM_STAR_SHARE = 0.01
UNITS = {
    **dict.fromkeys(["v_r", "v_phi", "v_z", "radial_velocity"], "km/s"),
    **dict.fromkeys(["ra", "dec"], "deg"),
    **dict.fromkeys(["pmra", "pmdec"], "mas/yr"),
    "distance": "kpc",
}

SUN_KPC = 8.122
FRAME = Galactocentric(
    galcen_distance=SUN_KPC * u.kpc,
    z_sun=20.8 * u.pc,
    galcen_v_sun=CartesianDifferential([12.9, 245.6, 7.78] * u.km / u.s),
)


@dataclass(frozen=True)
class Population:
    """Pairs are a mean and a dispersion. ``knee`` is the [Fe/H] where alpha is half down."""

    share: float
    fe_h: tuple[float, float]
    alpha: tuple[float, float]
    knee: float
    offsets: dict[str, float]
    v_r: tuple[float, float]
    v_phi: tuple[float, float]
    sigma_z: float
    height_kpc: float


# Halo stars are far commoner than in Gaia, so that 12,000 spectra hold the paper's training set.
POPULATIONS = {
    "disc": Population(0.58, (-0.05, 0.22), (0.14, -0.01), -0.45, {}, (0, 36), (220, 24), 19, 0.3),
    "thick_disc": Population(
        0.26, (-0.58, 0.28), (0.30, 0.05), -0.2, {"ZrFe": 0.08}, (0, 62), (178, 42), 42, 0.9
    ),
    "halo": Population(
        0.08, (-1.15, 0.40), (0.33, 0.10), -0.2, {"ZrFe": 0.16}, (0, 115), (60, 90), 82, 4.0
    ),
    "gse": Population(
        0.08,
        (-1.30, 0.32),
        (0.32, 0.08),
        -0.95,
        {"NiFe": -0.09, "CaFe": 0.04, "ZrFe": 0.03, "CeFe": 0.06, "NdFe": 0.10},
        (205, 85),
        (0, 38),
        78,
        4.0,
    ),
}


def draw_stars(count: int, *, seed: int) -> pd.DataFrame:
    """The truth table, ordered by ``source_id``: labels, population, 6D motion and S/N."""
    rng = stream(seed, "mock_stars")
    counts = rng.multinomial(count, [population.share for population in POPULATIONS.values()])
    stars = pd.concat(
        [
            _draw_population(population, size, rng).assign(population=name)
            for (name, population), size in zip(POPULATIONS.items(), counts, strict=True)
        ],
        ignore_index=True,
    )
    stars = stars.assign(**_draw_atmospheres(stars["FeH"].to_numpy(), rng))
    # First dredge-up brings nitrogen to the surface of giants.
    stars["NFe"] = rng.normal(0.25 * (stars["logg"] < 3.3), 0.1)
    stars = place_stars(stars, rng)
    return stars.sort_values("source_id", ignore_index=True)


def _draw_population(population: Population, size: int, rng: np.random.Generator) -> pd.DataFrame:
    fe_h = np.clip(rng.normal(*population.fe_h, size), -2.7, 0.55)
    high, low = population.alpha
    alpha = low + (high - low) / (1 + np.exp((fe_h - population.knee) / 0.2))
    alpha += rng.normal(0, 0.025, size)
    polluted = rng.random(size) < BARIUM_STAR_SHARE
    slow = rng.normal(0, 0.08, size) + polluted * rng.uniform(0.4, 1.1, size)
    rapid = rng.normal(0, 0.06 + 0.04 * np.clip(-fe_h, 0, 2)) + 0.7 * alpha
    trend_and_scatter = {
        "CaFe": (alpha, 0.04),
        "SiFe": (0.9 * alpha + 0.02, 0.025),
        "NiFe": (0.12 * alpha + 0.12 * np.maximum(fe_h, 0), 0.02),
        "TiFe": (0.95 * alpha, 0.022),
        "ZrFe": (0.8 * slow - 0.15 * np.maximum(fe_h, -0.6), 0.08),
        "CeFe": (slow + 0.2 * rapid - 0.1 * np.maximum(fe_h, -1), 0.08),
        "NdFe": (0.6 * slow + 0.6 * rapid - 0.1 * np.maximum(fe_h, -0.5), 0.06),
        "CrFe": (0.08 * np.minimum(fe_h, 0), 0.06),
        "SFe": (alpha, 0.08),
    }
    ratios = {
        name: rng.normal(trend + population.offsets.get(name, 0), scatter)
        for name, (trend, scatter) in trend_and_scatter.items()
    }
    return pd.DataFrame(
        {
            "FeH": fe_h,
            **ratios,
            "barium_star": polluted,
            "v_r": rng.normal(*population.v_r, size) * rng.choice([-1, 1], size),
            "v_phi": rng.normal(*population.v_phi, size),
            "v_z": rng.normal(0, population.sigma_z, size),
            "height_kpc": population.height_kpc,
        }
    )


def _draw_atmospheres(fe_h: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    """A giant branch that is hotter when metal-poor, a red clump, and a main sequence."""
    size = len(fe_h)
    dwarf = rng.random(size) < DWARF_SHARE
    clump = rng.random(size) < np.where(fe_h > -0.9, 0.35, 0.06)
    logg = np.where(clump, rng.normal(2.42, 0.08, size), rng.triangular(0.7, 2.3, 3.5, size))
    teff = 3480 + 480 * logg - 340 * fe_h + 100 * clump + rng.normal(0, 60, size)
    dwarf_teff = rng.uniform(4700, 6700, size)
    dwarf_logg = 4.35 - 3e-4 * (dwarf_teff - 5700) + rng.normal(0, 0.12, size)
    teff = np.where(dwarf, dwarf_teff, teff)
    logg = np.where(dwarf, dwarf_logg, logg)
    spun_up = (rng.random(size) < 0.02) * rng.exponential(4, size)
    hot = np.maximum(teff - 6000, 0) / 60
    return {
        "Teff": teff,
        "logg": logg,
        "vsini": rng.lognormal(np.log(5.5 - 0.4 * (logg - 2.5) + hot), 0.15) + spun_up,
        "vmic": np.maximum(rng.normal(1.45 - 0.15 * (logg - 2.5), 0.08), 0.5),
    }


def place_stars(stars: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Add ``snr``, magnitude, true astrometry and an id that encodes the position as Gaia's do."""
    size = len(stars)
    snr = 15.5 + rng.lognormal(np.log(45), 0.85, size).clip(max=700)
    grvs = 12.2 - 4.2 * np.log10(snr / 25) + rng.normal(0, 0.3, size)
    # One solar mass: gravity and temperature then fix the luminosity.
    bolometric = 4.74 + 2.5 * (stars["logg"] - 4.44) - 10 * np.log10(stars["Teff"] / 5777)
    distance = 10 ** (0.2 * (grvs - bolometric.to_numpy() + 0.6) - 2)

    # Heights fall off exponentially, within the sphere that the distance allows.
    reach = stars["height_kpc"].to_numpy() / distance
    sin_b = -reach * np.log1p(rng.random(size) * np.expm1(-1 / reach)) * rng.choice([-1, 1], size)
    longitude = rng.uniform(0, 2 * np.pi, size)
    in_plane = distance * np.sqrt(1 - sin_b**2)
    x = in_plane * np.cos(longitude) - SUN_KPC
    y = in_plane * np.sin(longitude)

    cos = x / np.hypot(x, y)
    sin = y / np.hypot(x, y)
    v_r, v_phi, v_z = stars[["v_r", "v_phi", "v_z"]].to_numpy().T
    speed = u.km / u.s
    sky = SkyCoord(
        x=x * u.kpc,
        y=y * u.kpc,
        z=(distance * sin_b + 0.0208) * u.kpc,
        v_x=(v_r * cos + v_phi * sin) * speed,
        v_y=(v_r * sin - v_phi * cos) * speed,
        v_z=v_z * speed,
        frame=FRAME,
    ).transform_to(ICRS())
    return stars.drop(columns="height_kpc").assign(
        source_id=gaia_ids(sky.ra.deg, sky.dec.deg, rng),
        snr=snr,
        grvs_mag=grvs,
        ra=sky.ra.deg,
        dec=sky.dec.deg,
        distance=sky.distance.to_value(u.kpc),
        pmra=sky.pm_ra_cosdec.to_value(u.mas / u.yr),
        pmdec=sky.pm_dec.to_value(u.mas / u.yr),
        radial_velocity=sky.radial_velocity.to_value(speed),
    )


def gaia_ids(ra: Floats, dec: Floats, rng: np.random.Generator) -> Ints:
    """Distinct ids whose bits above the 35th are the level-12 nested HEALPix pixel."""
    pixel = lonlat_to_healpix(ra * u.deg, dec * u.deg, 2**12, order="nested")
    return np.asarray(pixel * 2**35 + rng.choice(2**35, len(ra), replace=False), dtype=np.int64)
