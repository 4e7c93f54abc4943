"""A mock survey with known truth, written in the archives' own formats."""
