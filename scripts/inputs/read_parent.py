"""Read the catalogue whose gravities choose the giants."""

from halotrace.surveys.gaia import read_parent
from halotrace.surveys.ids import translate_ids
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    stars = translate_ids(read_parent(job.path("table")), job.inputs["lookup"], job.settings["ids"])
    log.info("%d stars", len(stars))
    job.write("table", stars)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
