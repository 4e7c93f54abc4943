"""Public names that a package imports only when they are used."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any


def lazy_names(module: str, names: Sequence[str]) -> Callable[[str], Any]:
    """A package's ``__getattr__``, so that a job which needs one module does not load them all."""

    def get(name: str) -> Any:
        if name not in names:
            raise AttributeError(name)
        return getattr(import_module(module), name)

    return get
