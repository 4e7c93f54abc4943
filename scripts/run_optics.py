"""Find the hierarchy of groups in each of one seed's latent spaces."""

from halotrace.arrays import flatten
from halotrace.creek.optics import run_optics
from halotrace.job import Job, log, run_job
from halotrace.tables.arrays import read_arrays, write_arrays


def main(job: Job) -> None:
    runs = [
        flatten(run_optics(run["latent"], **job.settings)) | {"unseen": run["unseen"]}
        for run in read_arrays(job.path("latent"))
    ]
    log.info("Nodes: %s", [len(run["nodes"]) for run in runs])
    write_arrays(runs, job.output["hierarchies"], job.provenance)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
