rule select_stars:
    input:
        unpack(plan.inputs_of_collection),
    output:
        stars="<results>/selection/{collection}_stars.parquet",
        cuts="<results>/selection/{collection}_cuts.parquet",
    log:
        "<results>/logs/select_stars/{collection}.log",
    benchmark:
        "<results>/benchmarks/select_stars/{collection}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        settings=plan.settings("giants"),
        code=code("select_stars.py"),
    script:
        "../scripts/select_stars.py"


rule select_training:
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
    log:
        "<results>/logs/select_training.log",
    benchmark:
        "<results>/benchmarks/select_training.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=plan.settings("cuts", "giants.max_logg"),
        code=code("select_training.py"),
    script:
        "../scripts/select_training.py"
