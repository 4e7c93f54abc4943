"""Effective samples per CPU second of the GSE fit, beside NumPyro's defaults on the same model."""

import argparse

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
from numpyro.diagnostics import effective_sample_size
from numpyro.infer import MCMC, NUTS

from halotrace.gse.classifier import sample_posterior
from halotrace.gse.features import design_matrix
from tests.benchmarks.timing import cpu_seconds
from tests.support.dynamics import ELEMENTS, gse_stars, with_roles


def membership_model(design, is_member):
    beta = numpyro.sample("beta", dist.Uniform(-50, 50).expand(design.shape[1:]).to_event(1))
    numpyro.sample("member", dist.Bernoulli(logits=design @ beta), obs=is_member)


def numpyro_defaults(design, is_member, *, warmup, draws, **_):
    # The progress bar is a default too, but it would only slow this side down.
    sampler = MCMC(NUTS(membership_model), num_warmup=warmup, num_samples=draws, progress_bar=False)
    sampler.run(jax.random.PRNGKey(0), design, is_member.astype(int))
    return np.asarray(sampler.get_samples(group_by_chain=True)["beta"]), None


def training_data(comparison_stars=2000):
    stars = gse_stars(30_000, seed=3, gse_kept=0.2)
    training = with_roles(stars, comparison_stars, seed=3).query("role != ''")
    return design_matrix(training[ELEMENTS]), (training["role"] == "member").to_numpy()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warmup", type=int, default=1200)
    parser.add_argument("--draws", type=int, default=6000)
    steps = vars(parser.parse_args())
    data = training_data()
    rows, draws = {}, {}
    for name, sample in {
        "halotrace": sample_posterior,
        "NumPyro's defaults": numpyro_defaults,
    }.items():
        jax.clear_caches()
        (samples, _), seconds = cpu_seconds(sample, *data, chains=1, seed=0, **steps)
        effective, draws[name] = effective_sample_size(samples).min(), samples[0]
        rows[name] = {"cpu_s": seconds, "least_effective": effective, "per_s": effective / seconds}
    table = pd.DataFrame(rows).T
    print(f"Mock data, {steps}; compilation included\n{table.round(1)}")
    ours, theirs = draws.values()
    print(f"Ratio: {table['per_s'].iloc[0] / table['per_s'].iloc[1]:.1f}")
    print(f"Means are within {np.max(abs(ours.mean(0) - theirs.mean(0)) / ours.std(0)):.3f} sigma")
    print(f"Widths differ by at most {np.max(abs(ours.std(0) / theirs.std(0) - 1)):.1%}")


if __name__ == "__main__":
    main()
