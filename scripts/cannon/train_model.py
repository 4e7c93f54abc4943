"""Train The Cannon on the whole training set."""

import numpy as np

from halotrace.cannon.model import train_estimator
from halotrace.labels import with_errors
from halotrace.spectra.store import read_store
from halotrace.surveys.line_lists import with_abundance_lines
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    labels = job.read("stars").filter(with_errors(job.metadata("stars")["labels"]))
    spectra = read_store(job.path("spectra"))
    options = with_abundance_lines(job.inputs["lines"], job.settings, spectra.wavelength)
    model = train_estimator(labels, spectra.flux, spectra.flux_error, **options)
    log.info("%d stars, %d terms, %d pixels", len(labels), *model.theta.shape)
    log.info("%d pixels have too few stars, and get no weight", np.isinf(model.scatter).sum())
    log.info("%s", model.verdicts().to_string(index=False))
    job.write_models("model", [model])


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
