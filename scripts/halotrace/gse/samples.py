"""The stars that the GSE steps work on, and the samples that the paper compares."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Bools
from halotrace.selection.cut_flow import CutFlow

ORBIT_COLUMNS = ["E", "Lx", "Ly", "Lz", "Jr", "Vr", "Vphi", "Vz", "ecc"]
SQRT_JR_UNIT = "kpc(1/2) km(1/2) s(-1/2)"
TABLE_4 = ["sqrt_Jr", "Lx", "Ly", "Lz", "E", "Vr", "Vphi", "Vz", "ecc"]


def usable_stars(chemistry: pd.DataFrame) -> CutFlow:
    """Field stars, without The Cannon's flag if there is one."""
    flow = CutFlow(chemistry, sample="GSE", start="stars")
    if "flag_cannon" in chemistry:
        flow.keep("flag_cannon = 0", chemistry["flag_cannon"] == 0, "Raise flags.threshold.")
    if "cluster" in chemistry:
        in_field = chemistry["cluster"].isna()
        flow.keep("not in a cluster", in_field, "Leave field stars' cluster empty.")
    return flow


def in_kinematic_box(orbits: pd.DataFrame, box: Mapping[str, Any]) -> Bools:
    """Feuillet et al.'s (2021) selection in Lz and the root of Jr."""
    root = orbits["Jr"].clip(lower=0) ** 0.5
    return np.asarray((orbits["Lz"].abs() <= box["max_lz"]) & root.between(*box["sqrt_jr"]))


def describe_orbits(orbits: pd.DataFrame, box: Mapping[str, Any]) -> pd.DataFrame:
    """The catalogue's orbit columns, with ``in_box`` and ``sound_orbit``."""
    return orbits[ORBIT_COLUMNS].assign(
        sqrt_Jr=np.sqrt(orbits["Jr"].clip(lower=0)),
        in_box=in_kinematic_box(orbits, box),
        sound_orbit=(orbits[["flag_orbit", "flag_distance", "flag_ruwe"]] == 0).all(axis=1),
    )


def comparison_samples(stars: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Section 5.2's four samples. Without titanium, the in-situ ones are cut on [Fe/H] alone."""
    in_situ = (stars["Fe"] < -0.8) & ~stars["candidate"] & (stars["role"] != "member")
    if "Ti" in stars:
        in_situ &= stars["Ti"] - stars["Fe"] > 0.25
    eccentric = stars["ecc"].between(0.5, 0.8, inclusive="neither")
    return {
        "candidates": stars[stars["top_candidate"]],
        "halo": stars[in_situ & (stars["Lz"].abs() < 1500) & eccentric],
        "thick disc": stars[in_situ & (stars["Lz"] > 0) & (stars["ecc"] < 0.5)],
        "reference members": stars[stars["role"] == "member"],
    }


def kinematic_samples(stars: pd.DataFrame, rng: np.random.Generator) -> list[pd.DataFrame]:
    """Stars in the box and stars outside it, as many of each in every 0.1 dex of [Fe/H]."""
    free = stars[stars["sound_orbit"] & (stars["role"] == "")].sample(frac=1, random_state=rng)
    bins = np.floor(free["Fe"] * 10)
    counts = pd.crosstab(bins, free["in_box"]).reindex(columns=[False, True], fill_value=0)
    matched = free[free.groupby([bins, free["in_box"]]).cumcount() < bins.map(counts.min(axis=1))]
    return [matched[matched["in_box"]], matched[~matched["in_box"]]]


def percentile_table(samples: Mapping[str, pd.DataFrame], names: Sequence[str]) -> pd.DataFrame:
    """Tables 3 and 4: each sample's median, and 16th and 84th percentiles, of each quantity."""
    rows = [
        [sample, name, stars[name].count(), *stars[name].quantile([0.5, 0.16, 0.84])]
        for sample, stars in samples.items()
        for name in names
        if name in stars
    ]
    return pd.DataFrame(rows, columns=["sample", "quantity", "stars", "median", "p16", "p84"])


def candidate_samples(stars: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The paper's chemical and chemodynamical samples. They show the selection as well as GSE."""
    return {
        "top candidates": stars[stars["top_candidate"]],
        "top candidates in the box": stars[stars["dynamical"]],
    }
