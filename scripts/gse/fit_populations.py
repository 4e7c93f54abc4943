"""Fit the model of GSE and the in-situ populations, and test it against one without GSE."""

import sys
from dataclasses import asdict

import pandas as pd

from halotrace.cannon import CalibratedModel
from halotrace.gse.populations import PopulationFit, fit_populations
from halotrace.gse.response import with_response
from halotrace.selection.cut_flow import look_up
from halotrace.tables.models import load_model
from halotrace.workflow.job import Job, log, run_job


def write_chemistry(job: Job, fit: PopulationFit, stars: pd.DataFrame) -> None:
    chemistry = fit.chemistry.summary
    model = load_model(job.path("model")) if job.inputs["model"] else None
    if isinstance(model, CalibratedModel) and fit.verdict.detected:
        labels = look_up(stars, job.read("labels"))
        seed = job.settings["seed"]
        chemistry = with_response(chemistry, fit.membership, model, labels, seed=seed)
    job.write("chemistry", chemistry, with_response=isinstance(model, CalibratedModel))
    job.write("trends", fit.chemistry.trends)
    job.write("metallicities", fit.chemistry.metallicities)


def main(job: Job) -> None:
    stars = job.read("observations")
    fit = fit_populations(stars, job.metadata("observations")["labels"], seed=job.settings["seed"])
    log.info("%s\n%s", fit.verdict.reason, fit.populations.to_string(index=False))
    if fit.verdict.warning:
        print(f"\n{fit.verdict.warning}\n", file=sys.stderr)
    job.write("verdict", pd.DataFrame([asdict(fit.verdict)]))
    job.write("probabilities", stars[["source_id"]].join(fit.probabilities))
    job.write_models("membership", [fit.membership])
    job.write("by_threshold", fit.membership.by_threshold(fit.probabilities))
    write_chemistry(job, fit, stars)
    job.write("populations", fit.populations)
    job.write("fit_check", fit.fit_check)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
