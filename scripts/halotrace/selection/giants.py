"""The stars to label: one spectrum each and, given a parent catalogue, giants only (section 2)."""

import pandas as pd

from halotrace.selection.cut_flow import CutFlow, look_up


def select_giants(
    spectra: pd.DataFrame,
    parent: pd.DataFrame | None,
    listed: pd.DataFrame | None = None,
    *,
    sample: str | None,
    max_logg: float | None,
    require_parent_flag: bool,
) -> CutFlow:
    """Cut an index of spectra (``source_id``, ``snr``) to a list, and by the parent's ``logg``
    and flag. Without the name of a ``sample`` it is only part of one, and may end up empty."""
    flow = CutFlow(spectra, sample=sample or "", start="spectra read", may_empty=not sample)
    flow.keep_best_of_each("one spectrum per star (highest S/N)", spectra["snr"])
    for table, title, key in ((listed, "list", "only"), (parent, "parent catalogue", "parent")):
        if table is not None:
            remedy = (
                f"inputs.{key} and inputs.spectra must use the same ids (the same Gaia release)."
            )
            flow.keep(f"in the {title}", spectra["source_id"].isin(table["source_id"]), remedy)
    if parent is None:
        return flow
    known = look_up(flow.stars, parent)
    if require_parent_flag and "flag_cannon" in known:
        remedy = "Set giants.require_parent_flag to false."
        flow.keep("parent flag_cannon = 0", known["flag_cannon"] == 0, remedy)
    if max_logg is not None:
        flow.keep(
            f"parent log g < {max_logg:g}", known["logg"] < max_logg, "Raise giants.max_logg."
        )
    return flow
