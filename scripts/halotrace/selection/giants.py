"""The stars to label: one spectrum each and, given a parent catalogue, giants only (section 2)."""

import pandas as pd

from halotrace.selection.cut_flow import CutFlow, look_up


def select_giants(
    spectra: pd.DataFrame,
    parent: pd.DataFrame | None,
    *,
    sample: str,
    max_logg: float | None,
    require_parent_flag: bool,
) -> CutFlow:
    """Cut an index of spectra (``source_id``, ``snr``) by the parent's ``logg`` and flag."""
    flow = CutFlow(spectra, sample=sample, start="spectra read")
    flow.keep_best_of_each("one spectrum per star (highest S/N)", spectra["snr"])
    if parent is None:
        return flow
    flow.keep(
        "in the parent catalogue",
        spectra["source_id"].isin(parent["source_id"]),
        "inputs.parent and inputs.spectra must use the same ids (the same Gaia release).",
    )
    known = look_up(flow.stars, parent)
    if require_parent_flag and "flag_cannon" in known:
        remedy = "Set giants.require_parent_flag to false."
        flow.keep("parent flag_cannon = 0", known["flag_cannon"] == 0, remedy)
    if max_logg is not None:
        flow.keep(
            f"parent log g < {max_logg:g}", known["logg"] < max_logg, "Raise giants.max_logg."
        )
    return flow
