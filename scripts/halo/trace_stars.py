"""Compute each halo star's invariants at every distance that it could have."""

import halotrace.orbits.import_galpy_without_jax  # noqa: F401
from halotrace.creek.tracing import trace_stars
from halotrace.orbits.galaxy import galaxy_of_settings
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    galaxy = galaxy_of_settings(job.settings["galaxy"])
    tracks = trace_stars(job.read("halo"), galaxy, seed=job.settings["seed"])
    log.info("%d stars at %d distances", *tracks.along.shape[:2])
    job.write_models("tracks", [tracks])


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
