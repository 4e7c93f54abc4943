"""Label streams and the Mg sequences, and test each abundance in the known clusters."""

from halotrace.cannon.cluster_scatter import cluster_scatter
from halotrace.creek.streams import census, label_streams, mg_sequence, rank_elements
from halotrace.surveys.ids import translate_ids
from halotrace.surveys.members import read_boxes, read_streams
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    stars = job.read("halo")
    settings = job.settings
    members = None
    if job.inputs["members"]:
        kinds = settings["ids"]
        listed = read_streams(job.path("members"), kinds[0] if kinds else None)
        members = translate_ids(listed, job.inputs["lookup"], kinds)
    boxes = read_boxes(job.path("boxes"))
    has_list = members is not None or "stream" in stars or "substructure" in stars
    stars["stream"] = label_streams(stars, members, boxes, settings["potential"])
    stars["mg_sequence"] = mg_sequence(stars, settings["mg_line"])

    structures = census(stars)
    log.info("%s", structures[["kind", "name", "stars"]].to_string(index=False))
    labels = stars[["source_id", "stream", "mg_sequence"]]
    job.write("labels", labels, published_boxes=not (has_list or settings["own_boxes"]))
    job.write("census", structures, job.metadata("halo")["units"])
    job.write("elements", rank_elements(stars))
    job.write("trends", cluster_scatter(stars, list(stars.columns)))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
