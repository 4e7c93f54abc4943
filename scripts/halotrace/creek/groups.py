"""The discoverer's table: separate groups, ranked by their significance."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from halotrace.arrays import Ints
from halotrace.creek.hierarchy import Hierarchy
from halotrace.creek.recovery import overlaps
from halotrace.creek.sample import rows_of_each
from halotrace.creek.significance import NeighbourCounts

MAX_P_VALUE = 0.01
ORBIT_COLUMNS = ["E", "Lz", "Lperp", "Jr", "Jz", "peri", "apo", "ecc", "zmax"]
MIN_MATCH = 0.3
"""A known structure is named if it makes up this share of a group."""


def describe_nodes(hierarchy: Hierarchy) -> pd.DataFrame:
    """``depth`` is the mean log ratio of the reachability at a dip's rim to that inside it."""
    start, stop = hierarchy.nodes.T
    height = np.log(np.maximum(np.r_[hierarchy.reachability, np.inf], 1e-12))
    running = np.r_[0, np.cumsum(height[1:-1])]
    rim = np.minimum(height[start], height[stop])
    depth = rim - (running[stop - 1] - running[start]) / (stop - start - 1)
    columns = {"start": start, "stop": stop, "stars": stop - start}
    return pd.DataFrame({**columns, "depth": np.where(np.isfinite(rim), depth, 0)})


def separate_groups(hierarchy: Hierarchy) -> Ints:
    """The nodes, none overlapping another, with the highest total score.

    A node scores its depth times the square root of its size. This is weighted interval scheduling.
    """
    nodes = describe_nodes(hierarchy).sort_values("stop", kind="stable")
    score = (nodes["depth"] * np.sqrt(nodes["stars"])).to_numpy()
    # The number of nodes that end before each one starts.
    earlier = np.searchsorted(nodes["stop"], nodes["start"], side="right")
    # The highest total that the first n nodes allow.
    best = np.zeros(len(nodes) + 1)
    for index in range(len(nodes)):
        best[index + 1] = max(best[index], best[earlier[index]] + score[index])

    chosen = []
    left = len(nodes)
    while left > 0:
        if best[left] > best[left - 1]:
            chosen.append(nodes.index[left - 1])
            left = earlier[left - 1]
        else:
            left -= 1
    return np.array(chosen, dtype=int)


def rank_groups(
    stars: pd.DataFrame,
    names: Sequence[str],
    hierarchies: Sequence[Hierarchy],
    counts: NeighbourCounts,
) -> tuple[pd.DataFrame, Ints]:
    """The groups of the first seed's hierarchy, and each star's ``group``: -1 for none.

    The other seeds give ``stability``. Known structures are named after the ranking.
    """
    hierarchy, *others = hierarchies
    nodes = separate_groups(hierarchy)
    chance = np.array([counts.chance(hierarchy.members(node)) for node in nodes])
    ranking = np.lexsort((-describe_nodes(hierarchy)["depth"].to_numpy()[nodes], chance))
    nodes = nodes[ranking]
    chance = chance[ranking]
    members = [hierarchy.members(node) for node in nodes]
    group = np.full(len(stars), -1)
    for rank, rows in enumerate(members, start=1):
        group[rows] = rank
    p_value = counts.family_wise(chance)
    table = pd.DataFrame(
        {
            "group": np.arange(1, len(nodes) + 1),
            "node": nodes,
            "stars": [len(rows) for rows in members],
            "significant": p_value < MAX_P_VALUE,
            "p_value": p_value,
            "local_sigma": np.maximum(-ndtri(chance), 0),
            "stability": [_stability(rows, others) for rows in members],
        }
    )
    each = stars.groupby(group)
    table = table.join(each[[*ORBIT_COLUMNS, *names]].mean(), on="group")
    table = table.join(each[list(names)].std().add_prefix("std_"), on="group")
    known = rows_of_each(stars, "stream") | rows_of_each(stars, "cluster")
    ids = stars["source_id"].to_numpy()
    table = table.join(_matches(group, known), on="group")
    table["members"] = pd.Series([ids[np.sort(rows)] for rows in members], dtype=object)
    return table, group


def _stability(rows: Ints, others: Sequence[Hierarchy]) -> float:
    """The mean, over the other seeds, of the best Jaccard index with any of their nodes."""
    best = []
    for other in others:
        shared = overlaps(other, rows)
        best.append(np.max(shared / (other.sizes + len(rows) - shared)))
    return float(np.mean(best)) if best else np.nan


def _matches(group: Ints, known: Mapping[str, Ints]) -> pd.DataFrame:
    """For each group, the known structure that makes up the largest share of it, if any does."""
    # Stars in no group have -1, so every group is counted one place up.
    sizes = np.bincount(group + 1)
    rows = []
    for name, stars in known.items():
        for rank, shared in zip(*np.unique(group[stars], return_counts=True), strict=True):
            rows.append((rank, name, shared / sizes[rank + 1], shared / len(stars)))
    kinds = {"group": "int", "match": "str", "match_homogeneity": "f8", "match_completeness": "f8"}
    table = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    table = table[table["match_homogeneity"] >= MIN_MATCH].sort_values("match_homogeneity")
    return table.drop_duplicates("group", keep="last").set_index("group")
