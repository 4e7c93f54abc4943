"""The Cannon: a model of flux as a polynomial in stellar labels, trained and then inverted."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from halotrace.cannon.model import CannonModel, train

__all__ = ["CannonModel", "train"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a job which only reads a model does not import numba.
    if name not in __all__:
        raise AttributeError(name)
    from halotrace.cannon import model

    return getattr(model, name)
