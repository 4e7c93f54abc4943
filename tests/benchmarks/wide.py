"""Inference on 12,000 pixels with 15 and 25 labels, beside the SciPy baseline, on one thread.

The spectra are the other instrument's mock. Labels beyond its fifteen get weak lines of their own.
"""

import resource

import numpy as np
from scipy.ndimage import gaussian_filter1d
from threadpoolctl import threadpool_limits

from halotrace.cannon import train
from halotrace.mock.other_survey import ARMS, REFERENCE_ERRORS, build_arm, draw_giants, observe
from halotrace.spectra.preparation import Grid
from tests.benchmarks.cannon import scipy_infer
from tests.benchmarks.timing import cpu_seconds

TRAINING, LABELLED, BY_SCIPY = 1200, 768, 24


def wide_survey(count):
    truth, rng = draw_giants(TRAINING + LABELLED, seed=2), np.random.default_rng(0)
    arms = zip(map(build_arm, ARMS), Grid.from_ranges(ARMS.values()).ranges, strict=True)
    parts = [
        np.float32([observe(arm, grid, star, rng) for star in truth.itertuples()])
        for arm, grid in arms
    ]
    flux, error = (np.hstack([part[:, kind] for part in parts]) for kind in (0, 1))
    labels = truth[list(REFERENCE_ERRORS)] + rng.normal(
        0, list(REFERENCE_ERRORS.values()), (len(truth), 15)
    )
    for number in range(count - len(REFERENCE_ERRORS)):
        lines = gaussian_filter1d(0.3 * (rng.random(flux.shape[1]) < 8e-4), 2)
        labels[f"X{number}"] = rng.normal(0, 0.15, len(truth))
        flux -= np.float32(np.outer(10 ** (labels[f"X{number}"] + 0.5 * truth["FeH"]), lines))
    return labels, flux, error


def inference(count):
    """Our CPU seconds for a spectrum, SciPy's, and our training's."""
    labels, flux, error = wide_survey(count)
    model, training = cpu_seconds(train, labels[:TRAINING], flux[:TRAINING], error[:TRAINING])
    flux, error = flux[TRAINING:].copy(), error[TRAINING:].copy()
    with threadpool_limits(1):
        model.infer(flux[:2], error[:2])
        fast = cpu_seconds(model.infer, flux, error)[1] / LABELLED
        slow = cpu_seconds(scipy_infer, model, flux[:BY_SCIPY], error[:BY_SCIPY])[1] / BY_SCIPY
    return fast, slow, training


def main():
    for count in (15, 25):
        fast, slow, training = inference(count)
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(
            f"{count} labels: {1e3 * fast:.2f} ms a spectrum, {slow / fast:.0f} times SciPy's speed"
        )
        print(
            f"  training takes {training:.0f} CPU s; this process has peaked at {memory:.1f} GB",
            flush=True,
        )


if __name__ == "__main__":
    main()
