from .model import CalibratedModel, CannonModel, train, train_calibrated
from .populations import compare_populations

__all__ = ["CalibratedModel", "CannonModel", "compare_populations", "train", "train_calibrated"]
