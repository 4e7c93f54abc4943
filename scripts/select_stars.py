"""Choose the stars to label, with one spectrum each."""

from halotrace.job import Job, log, run_job
from halotrace.selection.giants import select_giants
from halotrace.spectra.store import index_stores


def main(job: Job) -> None:
    index, numbered = index_stores(job.inputs["stores"])
    sample = job.wildcards["collection"] + " spectra"
    flow = select_giants(
        index, job.read_if_given("parent"), sample=sample, **job.settings["giants"]
    )
    log.info("%s", flow.table().to_string(index=False))
    job.write("stars", flow.stars, numbered=numbered)
    job.write("cuts", flow.table())


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
