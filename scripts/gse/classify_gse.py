"""Give every star its GSE probabilities, choose the candidates and judge them."""

from halotrace.gse.candidates import Classifier, classify
from halotrace.gse.purity import Mixture
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    about, arrays = job.metadata("stars"), job.read_arrays("mixture")[0]
    classifier = Classifier(
        about["elements"],
        job.read("coefficients")["mean"].to_numpy(),
        job.read("draws").to_numpy(),
        job.read("training"),
    )
    reason = str(arrays.get("unavailable", ""))
    found = classify(
        job.read("stars"), classifier, None if reason else Mixture(**arrays), **job.settings
    )
    log.info("%s\n%s", found.purity.to_string(index=False), reason)
    notes = {"no_purity_because": reason} if reason else {}
    job.write("stars", found.stars, about["units"], labels=about["labels"], **notes)
    job.write("thresholds", found.thresholds, None, **notes)
    job.write("purity", found.purity, None, **notes)
    job.write("completeness", found.completeness, None, **notes)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
