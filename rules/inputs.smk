rule store_spectra:
    input:
        unpack(plan.inputs_of_part),
    output:
        store="<results>/spectra/{collection}/{part}.parquet",
    log:
        "<results>/logs/store_spectra/{collection}-{part}.log",
    benchmark:
        "<results>/benchmarks/store_spectra/{collection}-{part}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        settings=plan.settings("preparation", "gaia.band"),
        mock=plan.collection_is_mock,
        code=code("store_spectra.py"),
    script:
        "../scripts/store_spectra.py"


rule read_reference:
    input:
        table=plan.source("reference"),
        positions=plan.positions("reference"),
        lookup=plan.id_lookup("reference"),
    output:
        table="<results>/inputs/reference.parquet",
    log:
        "<results>/logs/read_reference.log",
    benchmark:
        "<results>/benchmarks/read_reference.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        settings=plan.settings("cannon.labels", "inputs.reference_format", "tables.reference") | plan.id_settings("reference"),
        mock=plan.is_mock("reference"),
        code=code("read_reference.py"),
    script:
        "../scripts/read_reference.py"


rule read_astrometry:
    input:
        table=plan.source("astrometry"),
        positions=plan.positions("astrometry"),
    output:
        table="<results>/inputs/astrometry.parquet",
    log:
        "<results>/logs/read_astrometry.log",
    benchmark:
        "<results>/benchmarks/read_astrometry.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        settings=plan.settings("tables.astrometry"),
        mock=plan.is_mock("astrometry"),
        code=code("read_astrometry.py"),
    script:
        "../scripts/read_astrometry.py"


rule read_parent:
    input:
        table=plan.source("parent"),
        lookup=plan.id_lookup("parent"),
    output:
        table="<results>/inputs/parent.parquet",
    log:
        "<results>/logs/read_parent.log",
    benchmark:
        "<results>/benchmarks/read_parent.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        settings=plan.id_settings("parent"),
        mock=plan.is_mock("parent"),
        code=code("read_parent.py"),
    script:
        "../scripts/read_parent.py"
