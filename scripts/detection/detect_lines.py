"""Test each species' lines against a null, on the training stars."""

from halotrace.cannon.calibrated.cleaning import fit_cleaner
from halotrace.detection.significance import ReferenceSpectra, search, with_verdicts
from halotrace.spectra.store import read_store
from halotrace.surveys.line_lists import load_templates
from halotrace.tables.models import load_model
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    stored = read_store(job.path("spectra"))
    settings = job.settings
    templates = load_templates(job.inputs["lines"], settings, stored.wavelength)
    cleaner = fit_cleaner(stored.flux, stored.flux_error)
    spectra = ReferenceSpectra(
        stored.wavelength, stored.flux, stored.flux_error, cleaner, settings["resolution"]
    )
    names = job.metadata("stars")["labels"]
    significance, lines = search(
        templates, spectra, job.read("stars"), names, seed=settings["seed"]
    )
    significance = with_verdicts(significance, load_model(job.path("model")).verdicts())
    log.info("%s\n%s", significance.to_string(index=False), lines.to_string(index=False))
    job.write("significance", significance)
    job.write("lines", lines, {"wavelength": "Angstrom"})


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
