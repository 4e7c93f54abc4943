"""Mock stars with observed astrometry and noisy labels, without the cost of spectra."""

import numpy as np

from halotrace.gse.features import abundance_labels
from halotrace.gse.samples import assign_roles, choose_members, join_orbits
from halotrace.mock.catalogues import mock_astrometry
from halotrace.mock.stars import draw_stars
from halotrace.orbits import compute_orbits
from tests.support.survey import DEFAULTS

# The paper's Table 1.
LABEL_ERRORS = {
    **{"FeH": 0.09, "CaFe": 0.08, "SiFe": 0.06, "NiFe": 0.04},
    **{"TiFe": 0.05, "ZrFe": 0.15, "CeFe": 0.18, "NdFe": 0.15},
}
ELEMENTS = [name[:2] for name in LABEL_ERRORS]


def gse_stars(count, *, seed, gse_kept=1.0):
    """The GSE stage's table, with ``is_gse``. ``gse_kept`` thins out GSE's stars."""
    rng = np.random.default_rng(seed)
    truth = draw_stars(count, seed=seed)
    truth = truth[(truth["population"] != "gse") | (rng.random(count) < gse_kept)]
    truth = truth.reset_index(drop=True)
    seen = truth.assign(**{n: rng.normal(truth[n], error) for n, error in LABEL_ERRORS.items()})
    orbits = compute_orbits(mock_astrometry(truth, seed=seed), "MWPotential2014", gyr=0)
    labels = abundance_labels(LABEL_ERRORS, None)
    stars = join_orbits(seen, labels, orbits, DEFAULTS["gse"]["box"])
    return stars.assign(is_gse=truth["population"] == "gse")


def with_roles(stars, comparison_stars, *, seed):
    members, origin = choose_members(stars, stars["in_box"].to_numpy(), size=86, seed=seed)
    ids = stars["source_id"]
    roles = assign_roles(ids, members, comparison_stars=comparison_stars, origin=origin, seed=seed)
    return stars.assign(role=roles)
