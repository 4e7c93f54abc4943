"""Choose the stars to label, with one spectrum each."""

from halotrace.selection.giants import select_giants
from halotrace.selection.pairing import require_row_numbers
from halotrace.spectra.store import index_stores
from halotrace.surveys.lists import read_ids
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    index, numbered = index_stores(job.inputs["stores"])
    listed = read_ids(job.path("listed")) if job.inputs["listed"] else None
    parent = job.read_if_given("parent")
    for setting, table in {"inputs.only": listed, "inputs.parent": parent}.items():
        if numbered and table is not None:
            require_row_numbers(table, len(index), setting)
    sample = job.wildcards["collection"] + " spectra"
    flow = select_giants(index, parent, listed, sample=sample, **job.settings["giants"])
    log.info("%s", flow.table().to_string(index=False))
    job.write(
        "stars", flow.stars, numbered=numbered, spectra=len(index), stores=job.inputs["stores"]
    )
    job.write("cuts", flow.table())


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
