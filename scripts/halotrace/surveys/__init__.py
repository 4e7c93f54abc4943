"""Readers for each archive's tables, which give them the library's column names."""
