use rule step as store_spectra with:
    input:
        unpack(plan.inputs_of_part),
    output:
        store="<results>/spectra/{collection}/{part}.parquet",
    pathvars:
        job="store_spectra/{collection}-{part}",
    resources:
        **needs(1000),
    params:
        **runs("inputs/store_spectra.py"),
        settings=plan.storing_settings,
        mock=plan.collection_is_mock,
        kind="store",


use rule step as read_reference with:
    input:
        table=plan.source("reference"),
        positions=plan.positions("reference"),
        lookup=plan.id_lookup("reference"),
    output:
        table="<results>/inputs/reference.parquet",
    pathvars:
        job="read_reference",
    resources:
        **needs(3000),
    params:
        **runs("inputs/read_reference.py"),
        settings=plan.reference_settings(),
        mock=plan.is_mock("reference"),


use rule step as read_astrometry with:
    input:
        table=plan.source("astrometry"),
        positions=plan.positions("astrometry"),
    output:
        table="<results>/inputs/astrometry.parquet",
    pathvars:
        job="read_astrometry",
    resources:
        **needs(3000),
    params:
        **runs("inputs/read_astrometry.py"),
        settings=plan.settings("tables.astrometry"),
        mock=plan.is_mock("astrometry"),


use rule step as read_parent with:
    input:
        table=plan.source("parent"),
        lookup=plan.id_lookup("parent"),
    output:
        table="<results>/inputs/parent.parquet",
    pathvars:
        job="read_parent",
    resources:
        **needs(3000),
    params:
        **runs("inputs/read_parent.py"),
        settings=plan.id_settings("parent"),
        mock=plan.is_mock("parent"),


use rule step as select_stars with:
    input:
        unpack(plan.inputs_of_collection),
    output:
        stars="<results>/selection/{collection}_stars.parquet",
        cuts="<results>/selection/{collection}_cuts.parquet",
    pathvars:
        job="select_stars/{collection}",
    resources:
        **needs(1000),
    params:
        **runs("inputs/select_stars.py"),
        settings=plan.settings("giants"),


use rule step as select_training with:
    input:
        reference=plan.table("reference"),
        astrometry=plan.training_astrometry(),
        index=f"<results>/selection/{plan.training_collection}_stars.parquet",
        cuts=f"<results>/selection/{plan.training_collection}_cuts.parquet",
        stores=plan.stores(plan.training_collection),
    output:
        stars="<results>/cannon/training_set.parquet",
        spectra="<results>/cannon/training_spectra.parquet",
        cuts="<results>/cannon/cut_flow.parquet",
        noisy="<results>/cannon/low_snr_reference.parquet",
    pathvars:
        job="select_training",
    params:
        **runs("inputs/select_training.py"),
        settings=plan.settings("cuts", "giants.max_logg"),
