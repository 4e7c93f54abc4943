"""Read the reference labels, under the spectra's ids."""

from halotrace.surveys.gaia import read_positions
from halotrace.surveys.ids import join_by_position, translate_ids
from halotrace.surveys.reference import read_reference
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    settings, mapping = job.settings, dict(job.settings["reference"])
    years = mapping.pop("match_years")
    found = read_reference(
        job.path("table"), settings["labels"], format=settings["reference_format"], **mapping
    )
    stars = translate_ids(found.stars, job.inputs["lookup"], settings["ids"])
    if arcsec := mapping["match_arcsec"]:
        stars = join_by_position(
            stars, read_positions(job.path("positions")), arcsec=arcsec, years=years
        )
    log.info(
        "%d of %d rows have an id. Labels: %s", len(stars), len(found.stars), ", ".join(found.names)
    )
    job.write("table", stars, labels=found.names, galah=found.is_galah, numbered=found.numbered)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
