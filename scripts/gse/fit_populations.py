"""Fit the model of GSE and the in-situ populations, and test it against one without GSE."""

import sys
from dataclasses import asdict

import pandas as pd

from halotrace.gse.populations import fit_populations
from halotrace.workflow.job import Job, log, run_job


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
    job.write("chemistry", fit.chemistry.summary)
    job.write("trends", fit.chemistry.trends)
    job.write("metallicities", fit.chemistry.metallicities)
    job.write("populations", fit.populations)
    job.write("fit_check", fit.fit_check)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
