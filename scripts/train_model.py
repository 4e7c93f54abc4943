"""Train The Cannon on the whole training set."""

import numpy as np

from halotrace.cannon.training import fit_flux_model
from halotrace.job import Job, log, run_job
from halotrace.spectra.store import read_store
from halotrace.tables.arrays import write_arrays


def main(job: Job) -> None:
    labels = job.read("stars")[job.metadata("stars")["labels"]]
    spectra = read_store(job.path("spectra"))
    model = fit_flux_model(
        labels, spectra.flux, spectra.flux_error, wavelength=spectra.wavelength, **job.settings
    )
    log.info("%d stars, %d terms, %d pixels", len(labels), *model.theta.shape)
    log.info("%d pixels have too few stars, and get no weight", np.isinf(model.scatter).sum())
    write_arrays([model.to_arrays()], job.output["model"], job.provenance)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
