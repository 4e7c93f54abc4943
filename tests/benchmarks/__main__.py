"""Every stage beside its baseline through the Python API, and its cost in the workflow.

All data are mock, in a small and a large size. The other modules here go into one stage each, and
take the peers that cannot be installed from the pins.
"""

import argparse
import tempfile
from pathlib import Path

import astropy.units as u
import jax
import numpy as np
import pandas as pd
from galpy.orbit import Orbit
from galpy.potential import MWPotential2014
from numpyro.diagnostics import effective_sample_size
from specutils import Spectrum
from specutils.manipulation import FluxConservingResampler
from threadpoolctl import threadpool_limits

from halotrace.cannon import train
from halotrace.detection.ccf import fill_gaps, mean_ccf
from halotrace.gse.classifier import sample_posterior
from halotrace.lines import RVS_WAVELENGTH
from halotrace.mock.stars import draw_stars
from halotrace.orbits import compute_orbits
from halotrace.orbits.frames import SKY
from halotrace.spectra.preparation import resample
from tests.benchmarks import cannon, creek, reading, sampler
from tests.benchmarks.timing import cpu_seconds
from tests.support.detection import redraw_every_pixel, templates
from tests.support.survey import mock_survey
from tests.support.workflow import SMALL_MOCK, Run


def resampling(pixels):
    old, flux = np.linspace(4000, 6000, pixels), np.ones(pixels)
    new, spectrum = old[10:-10] + 0.01, Spectrum(flux * u.Jy, old * u.AA)
    slow = cpu_seconds(FluxConservingResampler(), spectrum, new * u.AA)[1]
    return cpu_seconds(resample, old, flux, flux, new)[1], slow


def training(stars):
    """SciPy fits 200 of the pixels."""
    labels, flux, error = (values[:stars] for values in mock_survey().training)
    train(labels, flux[:, 500:510], error[:, 500:510])
    slow = cpu_seconds(
        cannon.scipy_train,
        labels.astype(float),
        flux[:, 200::10][:, :200],
        error[:, 200::10][:, :200],
    )[1]
    return cpu_seconds(train, labels, flux, error)[1], slow * flux.shape[1] / 200


def inference(stars):
    """SciPy fits a hundred stars."""
    survey = mock_survey()
    model, rows = train(*survey.training), survey.unseen_giants[:stars]
    flux, error = survey.flux[rows], survey.error[rows]
    model.infer(flux[:2], error[:2])
    slow = cpu_seconds(cannon.scipy_infer, model, flux[:100], error[:100])[1]
    return cpu_seconds(model.infer, flux, error)[1], slow * len(flux) / 100


def ccf(stars):
    """The baseline makes 20 of the 1000 realisations."""
    spectra, chosen = (
        fill_gaps(mock_survey().flux[:stars], mock_survey().error[:stars]),
        templates(),
    )
    options = {"realisations": 1000, "rng": np.random.default_rng(0)}
    fast = sum(
        cpu_seconds(mean_ccf, each, RVS_WAVELENGTH, *spectra, **options)[1] for each in chosen
    )
    return fast, 50 * cpu_seconds(redraw_every_pixel, chosen, *spectra, 20)[1]


def orbits(count):
    """galpy follows twenty stars."""
    stars = draw_stars(count, seed=2)
    compute_orbits(stars[:2], "MWPotential2014")
    theirs = Orbit(stars[SKY][:20].to_numpy(), radec=True, ro=8, vo=220)
    times = np.linspace(0, 10, 10_000) * u.Gyr
    slow = cpu_seconds(theirs.integrate, times, MWPotential2014, "dop853_c", progressbar=False)[1]
    return cpu_seconds(compute_orbits, stars, "MWPotential2014")[1], slow * count / 20


def gse_fit(comparison_stars):
    """Seconds for 1000 effective samples."""
    data, costs = sampler.training_data(comparison_stars), []
    for sample in (sample_posterior, sampler.numpyro_defaults):
        jax.clear_caches()
        (draws, _), seconds = cpu_seconds(sample, *data, chains=1, seed=0, warmup=500, draws=2000)
        costs.append(1000 * seconds / effective_sample_size(draws).min())
    return costs


# The measurement, its baseline, its two sizes, and the rules that do the stage in the workflow.
STAGES = {
    "reading (spectra)": (reading.bulk_file, "astropy", (300, 3000), "store_spectra"),
    "resampling (pixels)": (resampling, "specutils", (1000, 12_000), ""),
    "training (stars)": (training, "SciPy", (500, 2600), "train_model train_folds"),
    "inference (stars)": (inference, "SciPy", (200, 5000), "infer_labels cross_validate"),
    "CCF (stars)": (ccf, "every pixel redrawn", (200, 2000), "cross_correlate"),
    "orbits (stars)": (orbits, "galpy", (100, 5000), "compute_orbits"),
    "GSE fit (stars)": (gse_fit, "NumPyro's defaults", (500, 2000), "fit_gse"),
    "OPTICS (points)": (creek.optics, "scikit-learn", (2000, 20_000), "run_optics"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=Path, help="a folder that keeps the two runs of the workflow"
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder, costs = parser.parse_args().runs or Path(scratch), []
        for name, configs in (("small", (SMALL_MOCK,)), ("default", ())):
            (folder / name).mkdir(parents=True, exist_ok=True)
            if not (folder / name / "results/report.html").exists():
                Run(folder / name, configs).snakemake()
            costs.append(Run(folder / name).costs()["seconds"])
    rows = []
    with threadpool_limits(1):
        for stage, (measure, baseline, sizes, rules) in STAGES.items():
            for size, run in zip(sizes, costs, strict=True):
                fast, slow, *_ = measure(size)
                rows.append(
                    [
                        stage,
                        size,
                        fast,
                        baseline,
                        slow,
                        slow / fast,
                        run.reindex(rules.split()).sum(min_count=1),
                    ]
                )
    columns = ["stage", "size", "API CPU s", "baseline", "its CPU s", "ratio", "workflow s"]
    print(
        pd.DataFrame(rows, columns=columns).to_string(
            index=False, float_format="{:.4g}".format, na_rep=""
        )
    )
    print("\nThe last column is for the small and the default mock. Their dearest rules:")
    print(
        pd.concat(costs, axis=1, keys=["small", "default"])
        .nlargest(15, "default")
        .round()
        .to_string()
    )


if __name__ == "__main__":
    main()
