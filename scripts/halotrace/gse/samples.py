"""The stars that the GSE steps work on, their roles, and the samples that the paper compares."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Ints
from halotrace.errors import ConfigError, DataError
from halotrace.gse.features import over_hydrogen
from halotrace.random import stream
from halotrace.selection.cut_flow import CutFlow, look_up

MIN_MEMBERS = 10

ORBIT_COLUMNS = ["E", "Lx", "Ly", "Lz", "Jr", "Vr", "Vphi", "Vz", "ecc"]
UNITS = {
    **dict.fromkeys(["Lx", "Ly", "Lz", "Jr"], "kpc km/s"),
    **dict.fromkeys(["Vr", "Vphi", "Vz"], "km/s"),
    **{"E": "km2/s2", "sqrt_Jr": "kpc(1/2) km(1/2) s(-1/2)"},
}
TABLE_4 = ["sqrt_Jr", "Lx", "Ly", "Lz", "E", "Vr", "Vphi", "Vz", "ecc"]


def in_kinematic_box(orbits: pd.DataFrame, box: Mapping[str, Any]) -> Bools:
    """Feuillet et al.'s (2021) selection in Lz and the root of Jr."""
    root = orbits["Jr"].clip(lower=0) ** 0.5
    return np.asarray((orbits["Lz"].abs() <= box["max_lz"]) & root.between(*box["sqrt_jr"]))


def choose_members(
    stars: pd.DataFrame,
    in_box: Bools,
    *,
    listed: pd.DataFrame | None = None,
    where: Mapping[str, str] | None = None,
    observed: pd.DataFrame | None = None,
    size: int,
    seed: int,
) -> tuple[Bools, str]:
    """The reference members by the first means given, and words that say which that was."""
    ids = stars["source_id"]
    if listed is not None:
        return ids.isin(listed["source_id"]).to_numpy(), "the user's list"
    if where:
        for name in where.keys() - set(stars.columns):
            raise ConfigError(f"gse.members_where: add '{name}' to the sample's text_columns.")
        marked = np.all(
            [stars[n].str.lower() == value.lower() for n, value in where.items()], axis=0
        )
        return np.asarray(marked), ", ".join(f"{name} = {value}" for name, value in where.items())
    if observed is not None:
        both = in_box & ids.isin(observed["source_id"]).to_numpy()
        return both, "stars in the kinematic box that APOGEE observed, not the paper's list"
    # At most half, so that others are left to check the result.
    part = _draw(ids, in_box, min(size, int(in_box.sum()) // 2), seed, "gse_members")
    return part, "a random part of the kinematic box, not the paper's list"


def assign_roles(
    ids: "pd.Series[Any]", members: Bools, *, comparison_stars: int, origin: str, seed: int
) -> "pd.Series[str]":
    """``member``, ``comparison`` (at most half of the other stars), or an empty role."""
    if not MIN_MEMBERS <= members.sum() <= len(ids) - 2 * MIN_MEMBERS:
        raise DataError(
            f"{members.sum()} of {len(ids)} usable stars are reference members ({origin}), and "
            f"the fit needs {MIN_MEMBERS} members and {2 * MIN_MEMBERS} other stars. Check that "
            "gse.members uses the sample's ids. If the sample is too small, set gse.sample to null."
        )
    size = min(comparison_stars, int(np.sum(~members)) // 2)
    comparison = _draw(ids, ~members, size, seed, "gse_comparison")
    return pd.Series(np.select([members, comparison], ["member", "comparison"], ""), ids.index)


def _draw(ids: "pd.Series[Any]", among: Bools, size: int, seed: int, step: str) -> Bools:
    """Each star's lot follows from its id, so a change to other stars barely moves the draw."""
    salt = stream(seed, step).integers(2**63, dtype=np.uint64)
    lots = pd.util.hash_array(pd.util.hash_array(ids.to_numpy()) ^ salt)
    rows: Ints = np.flatnonzero(among)
    chosen = np.zeros(len(ids), dtype=bool)
    chosen[rows[np.argsort(lots[rows])[:size]]] = True
    return chosen


def usable_stars(chemistry: pd.DataFrame, labels: Sequence[str]) -> CutFlow:
    """Field stars with every feature, and without The Cannon's flag if there is one."""
    flow = CutFlow(chemistry, sample="GSE", start="stars")
    if "flag_cannon" in chemistry:
        flow.keep("flag_cannon = 0", chemistry["flag_cannon"] == 0, "Raise flags.threshold.")
    if "cluster" in chemistry:
        flow.keep(
            "not in a cluster", chemistry["cluster"].isna(), "Leave field stars' cluster empty."
        )
    complete = chemistry[list(labels)].notna().all(axis=1)
    flow.keep("has every feature", complete, "List only well-filled columns in gse.features.")
    return flow


def join_orbits(
    chemistry: pd.DataFrame, labels: Sequence[str], orbits: pd.DataFrame, box: Mapping[str, Any]
) -> pd.DataFrame:
    """Each star's id, labels, [X/H] and orbit, with ``in_box`` and ``sound_orbit``."""
    own = look_up(chemistry, orbits)
    sound = (own[["flag_orbit", "flag_distance", "flag_ruwe"]] == 0).all(axis=1)
    parts = [
        chemistry[["source_id", *labels]],
        over_hydrogen(chemistry, labels),
        own[ORBIT_COLUMNS],
    ]
    return pd.concat(parts, axis=1).assign(
        sqrt_Jr=np.sqrt(own["Jr"].clip(lower=0)),
        in_box=in_kinematic_box(own, box),
        sound_orbit=sound,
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
    pairs = (
        pd.crosstab(bins, free["in_box"]).reindex(columns=[False, True], fill_value=0).min(axis=1)
    )
    matched = free[free.groupby([bins, free["in_box"]]).cumcount() < bins.map(pairs)]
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


def chemical_samples(stars: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The top candidates, and those of them in the box that were not trained on."""
    return {"chemical": stars[stars["top_candidate"]], "chemodynamical": stars[stars["dynamical"]]}
