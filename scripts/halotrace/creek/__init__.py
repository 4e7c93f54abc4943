"""CREEK: a Siamese net, a graph autoencoder and OPTICS, which find groups of halo stars."""

from typing import TYPE_CHECKING

from halotrace.lazy import lazy_names

if TYPE_CHECKING:
    from halotrace.creek.api import find_groups

__all__ = ["find_groups"]
__getattr__ = lazy_names("halotrace.creek.api", __all__)
