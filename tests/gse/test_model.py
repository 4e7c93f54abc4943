import jax
import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_t

from halotrace.gse import model
from halotrace.gse.abundances import measured_abundances
from halotrace.gse.motion import measured_motion, phase_space
from halotrace.gse.observations import prepare_observations
from halotrace.gse.posterior import populations_at, prior_centre
from halotrace.orbits.galaxy import galaxy_model
from tests.support.galaxies import galaxy


@pytest.fixture(scope="module")
def drawn():
    """A block of stars with gaps in their abundances, and a draw from the prior."""
    stars = galaxy("realistic", 0, count=1000, chemistry="apogee")[0].dropna(subset="FeH")
    milky_way = galaxy_model("McMillan17", gyr=0)
    chemistry, labels = measured_abundances(stars, None)
    motion = measured_motion(phase_space(stars, milky_way), stars, milky_way.frame)
    table = pd.concat([chemistry, motion], axis=1).assign(listed=False)
    observed = prepare_observations(table, labels)
    point = np.random.default_rng(0).normal(prior_centre(observed.survey), 0.7)
    return observed.blocks(table)[0], jax.device_get(populations_at(point, observed.survey)[0])


def test_the_density_of_the_ratios_is_scipys_with_missing_ones_left_out(drawn):
    stars, populations = drawn
    ours = np.asarray(jax.jit(model.log_chemistry)(populations, stars))[0]
    assert not stars.has_ratio[:, :30].all()

    def density(chemistry, star):
        has = stars.has_ratio[:, star] > 0
        mean = populations.trends[chemistry] @ np.append(1, stars.basis[:, star])
        growth = np.exp(populations.scatter_slope * (stars.fe_h[star] + 1))
        own = (populations.scatter[chemistry] * growth) ** 2 + 1e-5
        errors = populations.error_scale**2 * stars.ratio_variances[:, star]
        loadings = populations.loadings[:, chemistry]
        shape = (np.diag(own + errors) + loadings.T @ loadings)[has][:, has]
        tails = float(populations.ratio_tails[chemistry])
        return multivariate_t(mean[has], shape, df=tails).pdf(stars.ratios[has, star])

    for star in range(30):
        share = populations.shares[0] @ stars.fe_h_weights[:, star]
        both = np.average(
            [density(0, star), density(-1, star)],
            weights=[1 - populations.peculiar, populations.peculiar],
        )
        left_out = stars.has_ratio[:, star].sum() / 2 * np.log(2 * np.pi)
        assert ours[star] - left_out == pytest.approx(np.log(share * both), abs=2e-3)


def test_each_populations_velocities_integrate_to_the_same_constant(drawn):
    axis = np.sinh(np.linspace(-4, 4, 81))
    speeds = 60 * axis
    grid = np.array(np.meshgrid(speeds, speeds + 200, speeds)).reshape(3, -1).astype(np.float32)
    volumes = np.prod(np.meshgrid(*[np.gradient(speeds)] * 3), axis=0).ravel()
    errors = np.full((3, 1), 25, np.float32)
    density = np.exp(jax.jit(model.log_velocity_density)(drawn[1], grid, errors))
    # The model leaves out the factor of two pi for each axis.
    np.testing.assert_allclose(density @ volumes, (2 * np.pi) ** 1.5, rtol=0.015)
