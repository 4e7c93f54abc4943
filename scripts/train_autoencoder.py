"""Train a graph autoencoder on each of one seed's graphs."""

from halotrace.arrays import unflatten
from halotrace.creek.autoencoder import train_autoencoder
from halotrace.creek.links import Graph
from halotrace.job import Job, log, run_job
from halotrace.tables.arrays import read_arrays, write_arrays


def main(job: Job) -> None:
    options = job.settings["autoencoder"] | {
        "seed": job.settings["seed"] + int(job.wildcards["seed"])
    }
    runs = [
        {
            "latent": train_autoencoder(run["features"], unflatten(Graph, run), **options),
            "unseen": run["unseen"],
        }
        for run in read_arrays(job.path("graphs"))
    ]
    log.info("%d latent spaces of %d stars by %d", len(runs), *runs[0]["latent"].shape)
    write_arrays(runs, job.output["latent"], job.provenance)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
