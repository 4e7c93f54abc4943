"""The stars to label: one spectrum each and, given a parent catalogue, giants only (section 2)."""

import pandas as pd

from halotrace.selection.cut_flow import CutFlow, look_up

_SAME_IDS = "inputs.{} and inputs.spectra must use the same ids (the same Gaia release)."


def select_giants(
    spectra: pd.DataFrame,
    parent: pd.DataFrame | None,
    listed: pd.DataFrame | None = None,
    *,
    sample: str | None,
    max_logg: float | None,
    require_parent_flag: bool,
) -> CutFlow:
    """Cut an index of spectra to a list of stars, and by the parent's ``logg`` and flag.

    The index has ``source_id`` and ``snr``. Without the name of a ``sample`` it is only part of
    one, and may end up empty.
    """
    flow = CutFlow(spectra, sample=sample or "", start="spectra read", may_empty=not sample)
    flow.keep_best_of_each("one spectrum per star (highest S/N)", spectra["snr"])
    ids = spectra["source_id"]
    if listed is not None:
        flow.keep("in the list", ids.isin(listed["source_id"]), _SAME_IDS.format("only"))
    if parent is None:
        return flow

    flow.keep("in the parent catalogue", ids.isin(parent["source_id"]), _SAME_IDS.format("parent"))
    known = look_up(flow.stars, parent)
    if require_parent_flag and "flag_cannon" in known:
        remedy = "Set giants.require_parent_flag to false."
        flow.keep("parent flag_cannon = 0", known["flag_cannon"] == 0, remedy)
    if max_logg is not None:
        remedy = "Raise giants.max_logg."
        flow.keep(f"parent log g < {max_logg:g}", known["logg"] < max_logg, remedy)
    return flow
