"""Train a graph autoencoder on each of one seed's graphs."""

from halotrace.arrays import unflatten
from halotrace.creek.autoencoder import train_autoencoder
from halotrace.creek.graph import Graph
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    seed = job.settings["seed"] + int(job.wildcards["seed"])
    options = job.settings["autoencoder"]
    runs = []
    for run in job.read_arrays("graphs"):
        latent = train_autoencoder(run["features"], unflatten(Graph, run), seed=seed, **options)
        log.info("A latent space of %d stars by %d", *latent.shape)
        runs.append({"latent": latent, "unseen": run["unseen"]})
    job.write_models("latent", runs)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
