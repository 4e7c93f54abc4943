from .model import CalibratedModel, CannonModel, train, train_calibrated

__all__ = ["CalibratedModel", "CannonModel", "train", "train_calibrated"]
