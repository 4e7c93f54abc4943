"""Write the stellar catalogue as Parquet and FITS."""

from halotrace.catalogue import UNITS, build_catalogue
from halotrace.tables.columns import describe_columns
from halotrace.tables.fits import write_fits
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    names = job.metadata("labels")["labels"]
    stars = build_catalogue(
        job.read("labels"), job.read_if_given("astrometry"), names, **job.settings
    )
    log.info("%d stars, %d with flag_cannon = 0", len(stars), (stars["flag_cannon"] == 0).sum())
    if "RA" in stars:
        log.info("%d stars have no astrometry", stars["RA"].isna().sum())
    verdicts = {
        name: {"verdict": word} for name, word in job.metadata("labels")["verdicts"].items()
    }
    tested = job.read_if_given("information")
    if tested is not None:
        for row in tested.to_dict("records"):
            verdicts[row["label"]] = {"verdict": row["verdict"], "signal_from": row["signal_from"]}
    job.write("parquet", stars, UNITS, labels=names, information=verdicts)
    write_fits(
        stars,
        job.output["fits"],
        job.provenance | {"information": verdicts},
        UNITS,
        describe_columns(stars),
    )


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
