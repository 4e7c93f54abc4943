from .pipeline import find_groups

__all__ = ["find_groups"]
