"""Training stars for the paper's classifier, from the mock and without the cost of spectra."""

import numpy as np

from halotrace.gse.features import classifier_features
from halotrace.gse.samples import describe_orbits
from halotrace.gse.training_set import assign_roles, choose_members
from halotrace.mock.catalogues import mock_astrometry
from halotrace.mock.stars import draw_stars
from halotrace.orbits import compute_orbits
from tests.support.galaxies import RVS_ERRORS
from tests.support.survey import DEFAULTS

ELEMENTS = [name[:2] for name in RVS_ERRORS]


def gse_stars(count, *, seed, gse_kept=1.0):
    """The features and the orbits, with ``is_gse``. ``gse_kept`` thins out GSE's stars."""
    rng = np.random.default_rng(seed)
    truth = draw_stars(count, seed=seed)
    truth = truth[(truth["population"] != "gse") | (rng.random(count) < gse_kept)]
    truth = truth.reset_index(drop=True)
    seen = truth.assign(**{n: rng.normal(truth[n], error) for n, error in RVS_ERRORS.items()})
    orbits = compute_orbits(mock_astrometry(truth, seed=seed), "MWPotential2014", gyr=0)
    features, _ = classifier_features(seen, list(RVS_ERRORS), plain=False)
    stars = truth[["source_id"]].join([features, describe_orbits(orbits, DEFAULTS["gse"]["box"])])
    return stars.assign(is_gse=truth["population"] == "gse")


def with_roles(stars, comparison_stars, *, seed):
    members = choose_members(stars, stars["in_box"].to_numpy(), size=86, seed=seed)
    roles = assign_roles(stars["source_id"], members, comparison_stars=comparison_stars, seed=seed)
    return stars.assign(role=roles)
