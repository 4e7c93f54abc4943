"""What each column of the catalogues means, in a line."""

import re
from collections.abc import Iterable

from halotrace.labels import describe_label

_COLUMNS = {
    "source_id": "Identifier of the star",
    "RA": "Right ascension (ICRS)",
    "e_RA": "Error of RA, times cos(DEC)",
    "DEC": "Declination (ICRS)",
    "plx": "Parallax",
    "rvs_snr": "Median signal-to-noise ratio per pixel",
    "r_chi_sq": "Reduced chi-square of the plain Cannon",
    "misfit": "Chi-square per feature of the default estimator",
    "flag_cannon": "1 if unlike the training set: do not use",
    "flag_spectrum": "1 if the spectrum is unlike the training set's",
    "flag_fit": "1 if the spectrum could not be fitted",
    "distance_cannon": "Distance from the training set in all labels",
    "Prob_GSE": "Probability of GSE membership, from chemistry alone",
    "Prob_GSE_lower": "16th percentile of Prob_GSE",
    "Prob_GSE_upper": "84th percentile of Prob_GSE",
    "Prob_GSE_chemodynamic": "Probability of GSE membership, from chemistry and motion",
    "Prob_GSE_chemodynamic_lower": "16th percentile of Prob_GSE_chemodynamic",
    "Prob_GSE_chemodynamic_upper": "84th percentile of Prob_GSE_chemodynamic",
    "Prob_GSE_logistic": "Probability from the paper's classifier, not calibrated",
    "E": "Orbital energy, zero at infinity",
    "Lx": "Angular momentum about the x axis",
    "Ly": "Angular momentum about the y axis",
    "Lz": "Angular momentum about the z axis, prograde positive",
    "sqrt_Jr": "Square root of the radial action",
    "Vr": "Cylindrical radial velocity",
    "Vphi": "Azimuthal velocity, prograde positive",
    "Vz": "Vertical velocity",
    "e": "Orbital eccentricity",
    "candidate": "Whether above the probability threshold",
    "top_candidate": "Whether among the likeliest candidates",
    "dynamical": "Whether a top candidate in the kinematic box",
    "in_box": "Whether in the kinematic box",
    "sound_orbit": "Whether the orbit has no flag",
    "role": "member or comparison, for a training star",
}
_LABELS = {
    "Teff": "Effective temperature",
    "logg": "Surface gravity, log g in cgs",
    "vsini": "Projected rotational velocity",
    "vmic": "Microturbulent velocity",
    "metallicity": "Metallicity {}",
    "abundance": "Abundance ratio {}",
    "": "The label {}",
}
_PREFIXES = {
    "e_noise_": "Part of the error of {} that is noise",
    "e_plain_": "Error of the plain Cannon's {} (equation 9)",
    "e_int_": "Formal error of the plain Cannon's {}",
    "e_obs_": "Scatter of the plain Cannon's {} over realisations",
    "e_predicted_": "Error of the predicted {}, for a star on the trend",
    "e_": "Error of {}",
    "predicted_": "{} of lowest RMSE, pulled towards its trend",
    "response_": "Change in {} per dex of true change",
    "trend_": "The training set's {} at this star's parameters",
    "plain_": "The plain Cannon's {}",
    "flag_prior_": "1 if the predicted {} only follows its trend",
    "flag_": "1 if {} is not to be trusted",
    "distance_": "Distance from the training set, for {}",
}


def describe_columns(names: Iterable[object]) -> dict[str, str]:
    """In ASCII, which is all that FITS and the CDS allow."""
    return {str(name): _describe(str(name)).encode("ascii", "replace").decode() for name in names}


def _describe(name: str) -> str:
    if name in _COLUMNS:
        return _COLUMNS[name]
    if release := re.fullmatch(r"Gaia_(dr\d)_id", name):
        return f"Gaia {release[1].upper()} source identifier"
    for prefix in filter(name.startswith, _PREFIXES):
        return _PREFIXES[prefix].format(name.removeprefix(prefix))
    label = describe_label(name)
    return _LABELS[label.quantity].format(label.symbol)
