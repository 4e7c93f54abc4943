"""Putting another instrument's spectra on one rest-frame grid, normalised."""
