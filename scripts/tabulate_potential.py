"""Tabulate one of galpy's potentials."""

from halotrace.arrays import flatten
from halotrace.job import Job, log, run_job
from halotrace.orbits.tabulate import tabulate
from halotrace.tables.arrays import write_arrays


def main(job: Job) -> None:
    potential = tabulate(job.wildcards["potential"])
    log.info("galpy's energies are %.0f km2/s2 higher than ours", potential.galpy_offset)
    units = {"values": "km2/s2", "galpy_offset": "km2/s2"}
    write_arrays([flatten(potential)], job.output["potential"], job.provenance | {"units": units})


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
