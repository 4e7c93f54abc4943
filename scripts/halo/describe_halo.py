"""Label streams and the Mg sequences, and test each abundance in the known clusters."""

import pandas as pd

from halotrace.cannon.cluster_scatter import cluster_scatter
from halotrace.creek.sample import rank_elements
from halotrace.creek.streams import BOX_POTENTIAL, census, label_by_boxes, mg_sequence
from halotrace.selection.halo import named_by_list
from halotrace.surveys.ids import translate_ids
from halotrace.surveys.members import read_boxes, read_streams
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    stars = job.read("halo")
    stream = stars.get("stream", stars.get("substructure"))
    if stream is None and job.inputs["members"]:
        kinds = job.settings["ids"]
        members = read_streams(job.path("members"), kinds and kinds[0])
        stream = named_by_list(stars, translate_ids(members, job.inputs["lookup"], kinds), "stream")
    if stream is None and job.settings["potential"] == BOX_POTENTIAL:
        stream = label_by_boxes(stars, read_boxes(job.path("boxes")))
    stars["stream"] = pd.Series(stream, stars.index, dtype="str").where(stars["cluster"].isna())
    stars["mg_sequence"] = mg_sequence(stars, job.settings["mg_line"])
    units = job.metadata("halo")["units"]
    job.write("labels", stars[["source_id", "stream", "mg_sequence"]])
    job.write("census", table := census(stars), units)
    job.write("elements", rank_elements(stars))
    job.write("trends", cluster_scatter(stars, list(stars.columns)))
    log.info("%s", table[["kind", "name", "stars"]].to_string(index=False))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
