"""Showing our errors as Snakemake shows its own."""

from collections.abc import Iterator
from contextlib import contextmanager

from snakemake_interface_common.exceptions import WorkflowError

from halotrace.errors import HalotraceError


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except HalotraceError as error:
        raise WorkflowError(str(error)) from None
