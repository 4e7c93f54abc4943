"""Join chemistry and orbits, and choose the GSE classifier's training stars."""

from halotrace.gse.features import abundance_labels, over_hydrogen
from halotrace.gse.samples import UNITS, assign_roles, choose_members, join_orbits, usable_stars
from halotrace.labels import plain_column
from halotrace.surveys.ids import translate_ids
from halotrace.surveys.lists import read_ids
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    chemistry, settings = job.read("chemistry"), job.settings
    labels = abundance_labels(chemistry.columns, settings["features"])
    if settings["coefficients"] == "published":
        chemistry = chemistry.assign(**{n: chemistry[plain_column(chemistry, n)] for n in labels})
    flow = usable_stars(chemistry, labels)
    stars = join_orbits(flow.stars, labels, job.read("orbits"), settings["box"])
    listed, kinds = None, settings["ids"]
    if job.inputs["members"]:
        listed = translate_ids(
            read_ids(job.path("members"), kinds and kinds[0]), job.inputs["lookup"], kinds
        )
    observed = read_ids(job.path("apogee")) if job.inputs["apogee"] else None
    members, origin = choose_members(
        flow.stars,
        stars["in_box"].to_numpy() & stars["sound_orbit"].to_numpy(),
        listed=listed,
        where=settings["members_where"],
        observed=observed,
        size=settings["box_members"],
        seed=settings["seed"],
    )
    stars["role"] = assign_roles(
        stars["source_id"],
        members,
        comparison_stars=settings["comparison_stars"],
        origin=origin,
        seed=settings["seed"],
    )
    log.info("%s\nReference members: %s", flow.table().to_string(index=False), origin)
    log.info("%s", stars["role"].value_counts().to_string())
    elements = list(over_hydrogen(stars[:0], labels))
    job.write("stars", stars, UNITS, labels=labels, elements=elements, reference_members=origin)
    job.write("cuts", flow.table())


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
