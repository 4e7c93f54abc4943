"""The memory and time that a job asks a cluster for."""

import os
from collections.abc import Callable, Iterable
from typing import Any

_STREAMED = ("files", "store", "stores", "shards", "results")
"""Inputs of these names are read in batches, so they cost time and no memory."""
_MEMORY_PER_MB = 4
_MB_PER_MINUTE = 20


def needs(memory_mb: int, minutes: int = 30) -> dict[str, Callable[..., int]]:
    """``mem_mb`` and ``runtime``: these, more for larger inputs, and as much again each retry."""

    def memory(wildcards: Any, input: Any, attempt: int) -> int:
        held = (files for name, files in input.items() if name not in _STREAMED)
        size = sum(_megabytes([files] if isinstance(files, str) else files) for files in held)
        return round(memory_mb + _MEMORY_PER_MB * size) * attempt

    def runtime(wildcards: Any, input: Any, attempt: int) -> int:
        return round(minutes + _megabytes(input) / _MB_PER_MINUTE) * attempt

    return {"mem_mb": memory, "runtime": runtime}


def _megabytes(files: Iterable[str]) -> float:
    return sum(os.path.getsize(file) for file in files if os.path.isfile(file)) / 1e6  # noqa: PTH113, PTH202
