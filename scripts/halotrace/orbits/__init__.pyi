from .compute import compute_orbits

__all__ = ["compute_orbits"]
