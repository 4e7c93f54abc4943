"""Link a sample's stars with each of one seed's nets."""

from halotrace.arrays import flatten
from halotrace.creek.links import link_stars
from halotrace.creek.nodes import node_features
from halotrace.creek.siamese import embed
from halotrace.job import Job, log, run_job
from halotrace.tables.arrays import read_arrays, write_arrays
from halotrace.tables.halo import read_sample


def main(job: Job) -> None:
    sample, graphs = read_sample(job.path("halo"), job.path("tracks")), []
    for net in read_arrays(job.path("nets")):
        graph = link_stars(embed(net, sample), float(net["reach"]), **job.settings["links"])
        inputs = node_features(sample, graph, list(net["names"]), str(net["recipe"]))
        graphs.append(flatten(graph) | {"features": inputs, "unseen": net["unseen"]})
        log.info("%d links among %d stars", len(graph.weight), len(inputs))
    write_arrays(graphs, job.output["graphs"], job.provenance)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
