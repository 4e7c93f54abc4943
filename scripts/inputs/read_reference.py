"""Read the reference labels, under the spectra's ids."""

from halotrace.surveys.ids import join_as_configured, translate_ids
from halotrace.surveys.reference import read_reference
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    settings = job.settings
    mapping = settings["reference"]
    found = read_reference(
        job.path("table"),
        settings["labels"],
        format=settings["reference_format"],
        cut_columns=settings["cut_columns"],
        **{key: value for key, value in mapping.items() if key != "match_years"},
    )
    stars = translate_ids(found.stars, job.inputs["lookup"], settings["ids"])
    stars = join_as_configured(stars, job.inputs["positions"], mapping)
    log.info("%d of %d rows have an id", len(stars), len(found.stars))
    log.info("Labels: %s", ", ".join(found.names))
    notes = {"labels": found.names, "galah": found.is_galah, "numbered": found.numbered}
    job.write("table", stars, None, **notes, id=mapping["id"])


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
