"""Compute each halo star's invariants at every distance that it could have."""

import halotrace.quick_galpy  # noqa: F401
from halotrace.arrays import flatten
from halotrace.creek.tracing import trace_stars
from halotrace.job import Job, log, run_job
from halotrace.tables.arrays import write_arrays
from halotrace.tables.galaxy import read_galaxy


def main(job: Job) -> None:
    galaxy = read_galaxy(job.path("potential"), job.path("halo"))
    tracks = trace_stars(job.read("halo"), galaxy, **job.settings)
    log.info("%d stars at %d distances", *tracks.along.shape[:2])
    write_arrays([flatten(tracks)], job.output["tracks"], job.provenance)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
