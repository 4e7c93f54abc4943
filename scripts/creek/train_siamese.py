"""Train one seed's Siamese nets: one on all known clusters, and one without each fold of them."""

import numpy as np

from halotrace.creek.sample import hold_out
from halotrace.creek.siamese import train_siamese
from halotrace.tables.creek import read_sample
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    settings, teacher = job.settings, read_sample(job.path("teacher"), job.path("tracks"))
    seed, clusters = settings["seed"] + int(job.wildcards["seed"]), list(teacher.members())
    names = [name for name in job.metadata("halo")["abundances"] if name in teacher.names]
    simulated = settings["train_on"] == "simulated"
    nets = []
    for unseen in [clusters] if simulated else hold_out(clusters, settings["folds"], seed=seed):
        net = train_siamese(
            teacher, names, unseen, recipe=settings["recipe"], seed=seed, **settings["siamese"]
        )
        nets.append({**net, "unseen": np.array(unseen, dtype=str)})
        right = np.mean(np.r_[net["same"] < net["reach"], net["different"] > net["reach"]])
        log.info("Without %s: %.1f%% of validation pairs right", unseen, 100 * right)
    job.write_models("nets", nets)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
