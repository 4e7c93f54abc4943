"""Compare the GSE candidates with other stars: Tables 3 and 4, the ratios and the forest."""

import pandas as pd

from halotrace.gse.forest import forest_check, sample_pairs
from halotrace.gse.ratios import choose_highlights, peaks_and_overlaps, ratio_names
from halotrace.gse.samples import TABLE_4, candidate_samples, comparison_samples, percentile_table
from halotrace.random import stream
from halotrace.surveys.lists import read_abundances
from halotrace.workflow.job import Job, log, run_job


def write_percentiles(job: Job, stars: pd.DataFrame) -> None:
    labels = job.metadata("stars")["labels"]
    catalogues = job.settings["catalogues"]
    others = {name: read_abundances(path, labels) for name, path in catalogues.items()}
    selections = percentile_table(candidate_samples(stars) | others, labels)
    members = job.read("verdict")["members"].fillna(0).iloc[0]
    gse = job.read("chemistry").rename(columns={"label": "quantity"})
    gse = gse.assign(sample="GSE", stars=round(members))[selections.columns]
    job.write("abundances", pd.concat([gse, selections], ignore_index=True))
    job.write("dynamics", percentile_table(candidate_samples(stars[stars["checkable"]]), TABLE_4))
    tables = [table.assign(sample=name) for name, table in others.items()]
    job.write("others", pd.concat([pd.DataFrame({"sample": pd.Series(dtype="str")}), *tables]))


def main(job: Job) -> None:
    stars = job.read("stars")
    write_percentiles(job, stars)
    names = ratio_names(stars, job.settings["ratio_elements"])
    rng = stream(job.settings["seed"], "gse_forest")
    forest = forest_check(sample_pairs(stars, rng), names, rng)
    log.info("%s", forest.groupby("contest")["auc"].first().to_string())
    job.write("forest", forest)
    highlighted = choose_highlights(stars, job.settings["highlighted_ratios"], forest)
    peaks = peaks_and_overlaps(comparison_samples(stars), list(dict.fromkeys(names + highlighted)))
    job.write("ratios", peaks, ratios=names, highlighted=highlighted)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
