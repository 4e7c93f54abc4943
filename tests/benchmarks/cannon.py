"""The Cannon's speed per CPU second at the paper's shape, beside a SciPy baseline and any peers.

A peer is a Python file that defines ``train(labels, flux, flux_error)``, which returns a model,
and ``infer(model, flux, flux_error)``, which returns labels as (stars, labels).
"""

import argparse
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from halotrace.cannon import train, train_calibrated
from halotrace.lines import RVS_WAVELENGTH
from tests.benchmarks.timing import cpu_seconds
from tests.support import scipy_cannon
from tests.support.survey import LABELS, mock_survey, rvs_lines

TRAINING_STARS = 2747


def scipy_train(labels, flux, error):
    pivots, scales = labels.to_numpy().mean(axis=0), labels.to_numpy().std(axis=0)
    powers = scipy_cannon.quadratic_powers(len(pivots))
    terms = scipy_cannon.design(powers, (labels.to_numpy() - pivots) / scales)
    fits = [scipy_cannon.fit_pixel(terms, f, e) for f, e in zip(flux.T, error.T, strict=True)]
    theta, scatter = map(np.array, zip(*fits, strict=True))
    return SimpleNamespace(
        pivots=pivots, scales=scales, powers=powers, theta=theta.T, scatter=scatter
    )


def scipy_infer(model, flux, error):
    return [scipy_cannon.fit_star(model, f, e)[0] for f, e in zip(flux, error, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", type=Path)
    parser.add_argument("--stars", type=int, default=5000, help="spectra that halotrace labels")
    parser.add_argument("--peer-stars", type=int, default=300, help="spectra that the others label")
    options = parser.parse_args()

    survey = mock_survey(reference_stars=7600)
    labels, flux, error = (values[:TRAINING_STARS] for values in survey.training)
    training = (labels.astype(float), flux, error)
    rows = np.random.default_rng(0).permutation(survey.unseen_giants)[: options.stars]
    flux, error = survey.flux[rows], survey.error[rows]
    few = slice(options.peer_stars)
    truth = survey.truth["FeH"].to_numpy()[rows][few]

    def measure(train_with, infer_with, stars):
        model, seconds = cpu_seconds(train_with, *training)
        fits, fitting = cpu_seconds(infer_with, model, flux[stars], error[stars])
        misses = np.asarray(fits)[few, LABELS.index("FeH")] - truth
        return {
            "train_s": seconds,
            "fits_per_s": len(fits) / fitting,
            "FeH_mad": np.median(abs(misses)),
        }

    codes = {"SciPy baseline": (scipy_train, scipy_infer)}
    for path in options.peers:
        peer = runpy.run_path(str(path))
        codes[path.stem] = (peer["train"], peer["infer"])
    with threadpool_limits(1):
        model = train(*training)
        model.infer(flux[:2], error[:2], 2)
        ours = measure(train, lambda m, f, e: m.infer(f, e), slice(None))
        with_noise = len(flux) / cpu_seconds(model.infer, flux, error, 10)[1]
        default, training_default = cpu_seconds(
            lambda: train_calibrated(*training, wavelength=RVS_WAVELENGTH, lines=rvs_lines())
        )
        default.infer(flux[:2], error[:2], 2)
        speeds = [len(flux) / cpu_seconds(default.infer, flux, error, n)[1] for n in (0, 10)]
        table = pd.DataFrame({name: measure(*code, few) for name, code in codes.items()}).T

    table["x_train"] = table["train_s"] / ours["train_s"]
    table["x_infer"] = ours["fits_per_s"] / table["fits_per_s"]
    table["x_realisations"] = with_noise / (table["fits_per_s"] / 11)
    table.loc["halotrace"] = pd.Series(ours)
    print(
        f"\nMock data: {len(labels)} training stars, {len(LABELS)} labels, {flux.shape[1]} pixels"
    )
    print(table.to_string(float_format="{:.4g}".format, na_rep=""))
    print(f"halotrace with 10 realisations: {with_noise:.0f} stars per CPU second")
    print(f"Default estimator, plain columns included: training {training_default:.1f} s")
    print(f"  {speeds[0]:.0f} stars per CPU second, {speeds[0] / ours['fits_per_s']:.2f} of plain")
    print(f"  {speeds[1]:.0f} with 10 realisations, {speeds[1] / with_noise:.2f} of plain")


if __name__ == "__main__":
    main()
