"""The mock's stars: four populations, each with its own chemistry and motion."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.mock.sky import place_stars
from halotrace.random import stream

DWARF_SHARE = 0.12
BARIUM_STAR_SHARE = 0.01
UNITS = {
    **dict.fromkeys(["v_r", "v_phi", "v_z", "radial_velocity"], "km/s"),
    **{"ra": "deg", "dec": "deg", "pmra": "mas/yr", "pmdec": "mas/yr", "distance": "kpc"},
}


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
    teff, logg = np.where(dwarf, dwarf_teff, teff), np.where(dwarf, dwarf_logg, logg)
    spun_up = (rng.random(size) < 0.02) * rng.exponential(4, size)
    hot = np.maximum(teff - 6000, 0) / 60
    return {
        "Teff": teff,
        "logg": logg,
        "vsini": rng.lognormal(np.log(5.5 - 0.4 * (logg - 2.5) + hot), 0.15) + spun_up,
        "vmic": np.maximum(rng.normal(1.45 - 0.15 * (logg - 2.5), 0.08), 0.5),
    }
