"""Cross-match and cut the reference stars, and gather their spectra."""

from typing import Any

import pandas as pd

from halotrace.selection.cut_flow import CutFlow, look_up
from halotrace.selection.training import (
    apply_galah_cuts,
    apply_ranges,
    keep_labelled,
    match_reference,
    require_same_rows,
    without_snr_cuts,
)
from halotrace.spectra.store import read_stored, write_store
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    reference, about, index = job.read("reference"), job.metadata("reference"), job.read("index")
    if about["numbered"] or job.metadata("index")["numbered"]:
        require_same_rows(reference, index)

    def select(cuts: dict[str, Any]) -> CutFlow:
        flow = match_reference(reference, index)
        if about["galah"]:
            apply_galah_cuts(flow, job.read_if_given("astrometry"), cuts, job.settings["max_logg"])
        apply_ranges(flow, cuts["ranges"], about["labels"])
        keep_labelled(flow, about["labels"])
        return flow

    flow, wider = select(job.settings["cuts"]), select(without_snr_cuts(job.settings["cuts"])).stars
    job.write("noisy", wider[~wider["source_id"].isin(flow.stars["source_id"])])
    cuts = pd.concat([job.read("cuts"), flow.table()])
    log.info("%s", cuts.to_string(index=False))

    stars = flow.stars.reset_index(drop=True)
    spectra = read_stored(job.inputs["stores"], look_up(stars, index))
    write_store([spectra], job.output["spectra"], job.provenance)
    job.write("stars", stars, labels=about["labels"])
    job.write("cuts", cuts)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
