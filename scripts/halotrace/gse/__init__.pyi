from .pipeline import FoundGse, find_gse

__all__ = ["FoundGse", "find_gse"]
