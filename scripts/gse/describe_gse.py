"""Compare the GSE candidates with other stars: Tables 3 and 4, the ratios and the forest."""

import pandas as pd

from halotrace.gse.forest import forest_check, sample_pairs
from halotrace.gse.ratios import choose_highlights, peaks_and_overlaps, ratio_names
from halotrace.gse.samples import TABLE_4, chemical_samples, comparison_samples, percentile_table
from halotrace.random import stream
from halotrace.surveys.lists import read_abundances
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    stars, labels, settings = job.read("stars"), job.metadata("stars")["labels"], job.settings
    others = {name: read_abundances(path, labels) for name, path in settings["catalogues"].items()}
    job.write("abundances", percentile_table(chemical_samples(stars) | others, labels))
    job.write(
        "dynamics",
        percentile_table(
            chemical_samples(stars[stars["sound_orbit"] & (stars["role"] == "")]), TABLE_4
        ),
    )
    tables = [table.assign(sample=name) for name, table in others.items()]
    job.write("others", pd.concat([pd.DataFrame({"sample": pd.Series(dtype="str")}), *tables]))

    names, rng = (
        ratio_names(stars, settings["ratio_elements"]),
        stream(settings["seed"], "gse_forest"),
    )
    forest = forest_check(sample_pairs(stars, rng), names, rng)
    log.info("%s", forest.groupby("contest")["auc"].first().to_string())
    job.write("forest", forest)
    highlighted = choose_highlights(stars, settings["highlighted_ratios"], forest)
    peaks = peaks_and_overlaps(comparison_samples(stars), list(dict.fromkeys(names + highlighted)))
    job.write("ratios", peaks, None, ratios=names, highlighted=highlighted)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
