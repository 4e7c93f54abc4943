"""Test whether each abundance is measured, or inferred from the other labels."""

from halotrace.detection.information import information_table
from halotrace.spectra.store import read_store
from halotrace.surveys.line_lists import listed_lines
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    spectra = read_store(job.path("spectra"))
    table = information_table(
        job.read("fits"),
        job.read("stars"),
        job.metadata("stars")["labels"],
        (spectra.wavelength, spectra.flux, spectra.flux_error),
        listed_lines(job.inputs["lines"], job.settings),
        job.settings["resolution"],
    )
    log.info("%s", table.to_string(index=False))
    job.write("table", table)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
