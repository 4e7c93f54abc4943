"""Where the nets run, how they are made to repeat, and the layers that both have."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import torch

from halotrace.random import stream


@contextmanager
def seeded_device(seed: int, step: str) -> Iterator[torch.device]:
    """A GPU if there is one. The CPU gets one thread, since more would reorder its sums."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
            torch.manual_seed(int(stream(seed, step).integers(2**63)))
            yield torch.device("cuda" if torch.cuda.is_available() else "cpu")
    finally:
        torch.set_num_threads(threads)


def dense_layers(widths: list[int]) -> torch.nn.Sequential:
    """Linear layers from ``widths[0]`` inputs, with a ReLU between each two."""
    layers: list[torch.nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU()]
    return torch.nn.Sequential(*layers[:-1])
