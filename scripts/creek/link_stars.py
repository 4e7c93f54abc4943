"""Link a sample's stars with each of one seed's nets."""

from halotrace.arrays import flatten
from halotrace.creek.graph import link_stars, node_features
from halotrace.creek.siamese import embed
from halotrace.tables.creek import read_sample
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    sample = read_sample(job.path("halo"), job.path("tracks"))
    graphs = []
    for net in job.read_arrays("nets"):
        graph = link_stars(embed(net, sample), float(net["reach"]), **job.settings["links"])
        features = node_features(sample, graph, list(net["names"]), str(net["recipe"]))
        log.info("%d links among %d stars", len(graph.weight), len(features))
        graphs.append(flatten(graph) | {"features": features, "unseen": net["unseen"]})
    job.write_models("graphs", graphs)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
