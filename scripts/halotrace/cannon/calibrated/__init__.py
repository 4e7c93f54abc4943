"""The default estimator: a Cannon on compressed spectra, with a prior and calibrated errors."""
