"""Nested groups of stars."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ints


@dataclass(frozen=True)
class Hierarchy:
    """``order`` lists the stars, and each row of ``nodes`` is a group's start and stop in it.

    ``reachability`` follows ``order``. It is NaN unless OPTICS made the hierarchy.
    """

    order: Ints
    reachability: Floats
    nodes: Ints

    @property
    def sizes(self) -> Ints:
        """The number of stars in each node."""
        return self.nodes[:, 1] - self.nodes[:, 0]

    def members(self, node: int) -> Ints:
        start, stop = self.nodes[node]
        return self.order[start:stop]

    def each_node(self) -> list[Ints]:
        """The rows of each node's stars, in rising order."""
        return [np.sort(self.members(node)) for node in range(len(self.nodes))]

    def table(self) -> pd.DataFrame:
        """``depth`` is the mean log ratio of the reachability at a dip's rim to that inside it."""
        start, stop = self.nodes.T
        height = np.log(np.maximum(np.r_[self.reachability, np.inf], 1e-12))
        running = np.r_[0, np.cumsum(height[1:-1])]
        rim = np.minimum(height[start], height[stop])
        depth = rim - (running[stop - 1] - running[start]) / (stop - start - 1)
        columns = {"node": np.arange(len(start)), "start": start, "stop": stop, "stars": self.sizes}
        return pd.DataFrame(columns).assign(depth=np.where(np.isinf(rim), 0, depth))


def overlaps(hierarchy: Hierarchy, rows: Ints) -> Ints:
    """How many of the stars ``rows`` each node holds."""
    running = np.r_[0, np.cumsum(np.isin(hierarchy.order, rows))]
    return np.asarray(np.diff(running[hierarchy.nodes])[:, 0])
