"""Set the model's verdict on each abundance beside how it follows the reference."""

from halotrace.detection.information import information_table, refit_without_lines
from halotrace.spectra.store import read_store
from halotrace.surveys.line_lists import listed_lines
from halotrace.tables.models import load_model
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    spectra = read_store(job.path("spectra"))
    fits = job.read("fits")
    reference = job.read("stars")
    names = job.metadata("stars")["labels"]
    masked = refit_without_lines(
        reference[names],
        (spectra.wavelength, spectra.flux, spectra.flux_error),
        fits["fold"].to_numpy(),
        listed_lines(job.inputs["lines"], job.settings),
        job.settings["resolution"],
    )
    verdicts = load_model(job.path("model")).verdicts()
    table = information_table(fits, reference, names, verdicts, masked)
    log.info("%s", table.to_string(index=False))
    job.write("table", table)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
