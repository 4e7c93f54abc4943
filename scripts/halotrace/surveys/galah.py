"""GALAH DR4's allstar table as reference labels."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from halotrace.cleaning.names import require_name
from halotrace.errors import ConfigError, DataError
from halotrace.labels import describe_label
from halotrace.user_tables.columns import UserTable
from halotrace.user_tables.table import with_ids

_QUALITY = {
    **{name: name for name in ("flag_sp", "flag_red", "flag_fe_h", "chi2_sp", "ruwe", "parallax")},
    **{f"galah_{name}": name for name in ("teff", "logg", "fe_h")},
    **{f"galah_{name}_error": f"e_{name}" for name in ("teff", "logg")},
    "galah_snr": "snr_px_ccd3",
}
_CCDS = [f"snr_px_ccd{ccd}" for ccd in range(1, 5)]


def is_galah(table: UserTable) -> bool:
    return bool(table.find("sobject_id") and table.find("flag_sp"))


def read_galah(
    table: UserTable,
    names: Sequence[str],
    others: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Each label and ``e_<label>``, with the flags and columns that the training cuts use.

    Values are float32, as in the archive, so a text export passes and fails the same cuts.
    Rows without a valid Gaia id are left out.
    """
    if table.find("dr3_source_id") and not table.find("gaiadr3_source_id"):
        raise DataError(
            "this is GALAH DR3 (it has dr3_source_id), and the cuts need DR4. Use "
            "galah_dr4_allstar, or set inputs.reference_format to 'table' to train without cuts."
        )
    columns = _QUALITY | {name: name for name in _CCDS} | {"galah_fe_h_error": "e_fe_h"}
    errors = ["galah_fe_h_error"]
    for name in names:
        theirs = _galah_name(name)
        columns |= {name: theirs, f"e_{name}": f"e_{theirs}"}
        if theirs.endswith("_fe"):
            columns[f"flag_{theirs}"] = f"flag_{theirs}"
            errors.append(f"e_{name}")
    ids = require_name(table.names, "gaiadr3_source_id")
    stars = with_ids(table.read({**columns, **(others or {})}, ids, units=units))
    if stars["source_id"].dtype != np.int64:
        raise DataError("gaiadr3_source_id holds text that is not a Gaia id. Export it again.")
    stars = stars[stars["source_id"] > 0].astype(dict.fromkeys(columns, np.float32))
    stars["galah_lowest_snr"] = stars[_CCDS].min(axis=1, skipna=False)
    stars["galah_abundance_error"] = stars[errors].max(axis=1, skipna=False)
    return stars.drop(columns=[*_CCDS, "galah_fe_h_error"]).reset_index(drop=True)


def _galah_name(name: str) -> str:
    label = describe_label(name)
    if not label.quantity or label.symbol.endswith(("[M/H]", "/M]")):
        raise ConfigError(
            f"GALAH has no label '{name}'. In cannon.labels use Teff, logg, vsini, vmic, FeH, "
            "or a ratio such as MgFe."
        )
    if label.quantity == "metallicity":
        return "fe_h"
    return f"{label.element}_fe".lower() if label.element else label.quantity.lower()
