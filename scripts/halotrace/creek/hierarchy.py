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

    def members(self, node: int) -> Ints:
        start, stop = self.nodes[node]
        return self.order[start:stop]
