"""Compute the paper's mean cross-correlation function for each species."""

import pandas as pd

from halotrace.detection.ccf import choose_stars, fill_gaps, mean_ccf
from halotrace.random import stream
from halotrace.selection.cut_flow import look_up
from halotrace.spectra.store import read_stored
from halotrace.surveys.line_lists import load_templates
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    settings = job.settings
    rng = stream(job.settings["seed"], "ccf")
    stars = choose_stars(job.read("labels"), settings["stars"], rng)
    stored = read_stored(job.inputs["stores"], look_up(stars, job.read("index")))
    spectra = (stored.wavelength, *fill_gaps(stored.flux, stored.flux_error))
    ccfs = [
        mean_ccf(template, *spectra, realisations=settings["realisations"], rng=rng)
        for template in load_templates(job.inputs["lines"], settings, stored.wavelength)
    ]
    log.info(
        "%d stars, r_chi_sq from %.2f to %.2f", len(stars), *stars["r_chi_sq"].agg(["min", "max"])
    )
    job.write("ccf", pd.concat(ccfs), {"velocity": "km/s"}, stars=len(stars))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
