"""Nested groups of stars."""

from dataclasses import dataclass

from halotrace.arrays import Floats, Ints


@dataclass(frozen=True)
class Hierarchy:
    """``order`` lists the stars, and each row of ``nodes`` is a group's start and stop in it.

    ``reachability`` follows ``order``.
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
