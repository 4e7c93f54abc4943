"""Abundances measured from each element's own lines, and not shrunk towards a trend."""
