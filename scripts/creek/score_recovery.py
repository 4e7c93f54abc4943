"""Score CREEK and the baselines on the known clusters and streams."""

from halotrace.arrays import unflatten
from halotrace.creek.baselines import run_baselines
from halotrace.creek.hierarchy import Hierarchy
from halotrace.creek.recovery import median_seed, score_methods, summarise
from halotrace.tables.arrays import read_arrays
from halotrace.tables.creek import read_sample
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    sample = read_sample(job.path("halo"), job.path("tracks"))
    stars = sample.stars.assign(stream=job.read("labels")["stream"])
    seeds = [
        [(unflatten(Hierarchy, run), list(run["unseen"])) for run in read_arrays(path)]
        for path in job.inputs["hierarchies"]
    ]
    settings = job.settings
    trained = settings["train_on"] == job.wildcards["sample"]
    baselines = run_baselines(sample, min_samples=settings["min_samples"], xi=settings["xi"])
    scores = score_methods(stars, settings["recipe"], seeds, baselines, trained=trained)
    summary = summarise(scores)
    log.info("%s", summary.to_string(index=False))
    job.write("seeds", scores)
    job.write("summary", summary)
    for kind in ("cluster", "stream"):
        median = median_seed(scores[scores["kind"] == kind])
        job.write(f"{kind}s", median.drop(columns="kind").rename(columns={"name": kind}))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
