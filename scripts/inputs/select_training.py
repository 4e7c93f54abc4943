"""Cross-match and cut the reference stars, and gather their spectra."""

from typing import Any

import pandas as pd

from halotrace.selection.cut_flow import CutFlow, look_up
from halotrace.selection.pairing import pair_by_row
from halotrace.selection.training import (
    apply_galah_cuts,
    apply_ranges,
    keep_labelled,
    match_reference,
    without_snr_cuts,
)
from halotrace.spectra.store import ids_in_order, read_stored, write_store
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    reference = job.read("reference")
    about = job.metadata("reference")
    index = job.read("index")
    sides = {"labels": about, "spectra": job.metadata("index")}
    numbered = [side for side, notes in sides.items() if notes["numbered"]]
    if numbered:
        ids = ids_in_order(job.inputs["stores"])
        reference = pair_by_row(reference, ids, numbered=numbered, id=about["id"])
        log.info("The %s have no ids, so rows are paired by their numbers", " and ".join(numbered))

    def select(cuts: dict[str, Any]) -> CutFlow:
        flow = match_reference(reference, index)
        if about["galah"]:
            apply_galah_cuts(flow, job.read_if_given("astrometry"), cuts, job.settings["max_logg"])
        apply_ranges(flow, cuts["ranges"], about["labels"])
        keep_labelled(flow, about["labels"])
        return flow

    flow = select(job.settings["cuts"])
    wider = select(without_snr_cuts(job.settings["cuts"])).stars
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
