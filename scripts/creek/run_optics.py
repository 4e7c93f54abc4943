"""Find the hierarchy of groups in each of one seed's latent spaces."""

from halotrace.arrays import flatten
from halotrace.creek.optics import run_optics
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    runs = [
        flatten(run_optics(run["latent"], **job.settings)) | {"unseen": run["unseen"]}
        for run in job.read_arrays("latent")
    ]
    log.info("Nodes: %s", [len(run["nodes"]) for run in runs])
    job.write_models("hierarchies", runs)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
