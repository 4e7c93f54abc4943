"""Whether an element's lines are in the spectra, and whether its abundance comes from them."""
