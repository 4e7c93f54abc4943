"""Fit the mixture of GSE and in-situ velocities, from which purities follow."""

from dataclasses import asdict

import numpy as np

from halotrace.errors import DataError
from halotrace.gse.mixture import fit_mixture
from halotrace.gse.purity import POPULATIONS
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    try:
        mixture = fit_mixture(job.read("stars"), **job.settings)
    except DataError as error:
        # The classifier is still of use without a purity.
        log.warning("No purity can be estimated: %s.", error)
        arrays = {"unavailable": np.array(str(error))}
    else:
        arrays = asdict(mixture)
        shapes = np.hstack([mixture.centres.mean(axis=0), mixture.dispersions.mean(axis=0)]).round()
        log.info("Lobe speed, rotation and dispersions (km/s) of %s:\n%s", POPULATIONS, shapes)
    job.write_models("mixture", [arrays])


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
