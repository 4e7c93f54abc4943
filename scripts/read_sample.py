"""Read a user's table of stars, and apply its cuts."""

from halotrace.job import Job, log, run_job
from halotrace.selection.ranges import select_in_ranges
from halotrace.surveys.gaia import UNITS
from halotrace.surveys.mapped import read_mapped


def main(job: Job) -> None:
    settings = job.settings
    ranges = settings.pop("cuts")
    stars = read_mapped(job.path("table"), **settings)
    flow = select_in_ranges(stars, ranges, sample=job.wildcards["sample"])
    log.info("%s", flow.table().to_string(index=False))
    job.write("stars", flow.stars, UNITS)
    job.write("cuts", flow.table())


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
