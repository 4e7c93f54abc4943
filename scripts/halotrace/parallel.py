"""Threads over independent pieces of work."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
_reserved: ContextVar[int] = ContextVar("threads", default=0)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """As many threads as BLAS may use, which follows ``OMP_NUM_THREADS`` and so each rule."""
    return _reserved.get() or min((int(pool["num_threads"]) for pool in _blas().info()), default=1)


@contextmanager
def ordered_sums() -> Iterator[None]:
    """Give all of BLAS's threads to ``map_threads``, so that their number changes no bit.

    Rounding is harmless in a label, but it sends a Markov chain or a net down another path.
    """
    token = _reserved.set(thread_count())
    try:
        with _blas().limit(limits=1):
            yield
    finally:
        _reserved.reset(token)


def map_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply ``work``, which should release the GIL, to each item, keeping their order.

    BLAS gets one thread meanwhile, so nested calls run serially and sums keep their order.
    """
    threads = min(thread_count(), len(items))
    with _blas().limit(limits=1):
        if threads <= 1:
            return [work(item) for item in items]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(work, items))


def blocks(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most ``size`` that cover ``count`` items."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
