"""Train The Cannon on the whole training set."""

import numpy as np

from halotrace.cannon.model import train_estimator
from halotrace.spectra.store import read_store
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    names = job.metadata("stars")["labels"]
    labels = job.read("stars").filter([*names, *(f"e_{name}" for name in names)])
    spectra = read_store(job.path("spectra"))
    model = train_estimator(
        labels, spectra.flux, spectra.flux_error, wavelength=spectra.wavelength, **job.settings
    )
    log.info("%d stars, %d terms, %d pixels", len(labels), *model.theta.shape)
    log.info("%d pixels have too few stars, and get no weight", np.isinf(model.scatter).sum())
    job.write_models("model", [model])


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
