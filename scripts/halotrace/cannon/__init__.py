"""The Cannon: a model of flux as a polynomial in stellar labels, trained and then inverted."""

from typing import TYPE_CHECKING

from halotrace.lazy import lazy_names

if TYPE_CHECKING:
    from halotrace.cannon.model import CalibratedModel, CannonModel, train, train_calibrated

__all__ = ["CalibratedModel", "CannonModel", "train", "train_calibrated"]
__getattr__ = lazy_names("halotrace.cannon.model", __all__)
