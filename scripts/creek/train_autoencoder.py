"""Train a graph autoencoder on each of one seed's graphs."""

from halotrace.arrays import unflatten
from halotrace.creek.autoencoder import train_autoencoder
from halotrace.creek.graph import Graph
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    options = job.settings["autoencoder"] | {
        "seed": job.settings["seed"] + int(job.wildcards["seed"])
    }
    runs = [
        {
            "latent": train_autoencoder(run["features"], unflatten(Graph, run), **options),
            "unseen": run["unseen"],
        }
        for run in job.read_arrays("graphs")
    ]
    log.info("%d latent spaces of %d stars by %d", len(runs), *runs[0]["latent"].shape)
    job.write_models("latent", runs)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
