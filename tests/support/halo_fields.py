"""Real and simulated halos with their field stars, from the real test data."""

import pandas as pd

LABELS = {
    "local_sdss_gaia": ["label_dodd"],
    "outer_segue_kgiants": ["label_sgr_cut", "label_members"],
    "iom_rrlyrae": ["label_id"],
    "sim_aquarius_A2": ["label_progenitor"],
}


def read_field(real_data, name):
    stars = pd.read_parquet(real_data / "halo-fields" / f"{name}.parquet")
    if name == "local_sdss_gaia":
        # The other rows are members of known groups, without the field around them.
        stars = stars[stars["in_highE"] | stars["in_nearby"]]
    if name == "iom_rrlyrae":
        stars["label_id"] = stars["label_id"].astype("str").where(stars["label_id"] > 0)
    return stars
