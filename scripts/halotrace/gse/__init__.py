"""Gaia-Sausage-Enceladus (GSE): membership from abundances, checked against orbits."""
