"""Train one seed's Siamese nets: one on all known clusters, and one without each fold of them."""

import numpy as np

from halotrace.creek.sample import hold_out
from halotrace.creek.siamese import train_siamese, validation_accuracy
from halotrace.tables.creek import read_sample
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    settings = job.settings
    seed = settings["seed"] + int(job.wildcards["seed"])
    teacher = read_sample(job.path("teacher"), job.path("tracks"))
    names = [name for name in job.metadata("halo")["abundances"] if name in teacher.names]
    clusters = list(teacher.members())
    if settings["simulated"]:
        unseen_in_each_run = [clusters]
    else:
        unseen_in_each_run = hold_out(clusters, settings["folds"], seed=seed)

    nets = []
    for unseen in unseen_in_each_run:
        net = train_siamese(
            teacher, names, unseen, recipe=settings["recipe"], seed=seed, **settings["siamese"]
        )
        log.info("Without %s: %.1f%% of pairs right", unseen, 100 * validation_accuracy(net))
        nets.append({**net, "unseen": np.array(unseen, dtype=str)})
    job.write_models("nets", nets)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
