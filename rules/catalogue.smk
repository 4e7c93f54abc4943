rule fit_error_curves:
    input:
        labels="<results>/cannon/labels.parquet",
    output:
        curves="<results>/cannon/error_curves.parquet",
    log:
        "<results>/logs/fit_error_curves.log",
    benchmark:
        "<results>/benchmarks/fit_error_curves.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        code=code("fit_error_curves.py"),
    script:
        "../scripts/fit_error_curves.py"


rule build_catalogue:
    input:
        labels="<results>/cannon/labels.parquet",
        information=plan.if_possible("training", "<results>/detection/information.parquet"),
        astrometry=plan.table("astrometry"),
    output:
        parquet="<results>/catalogue/stars.parquet",
        fits="<results>/catalogue/stars.fits",
    log:
        "<results>/logs/build_catalogue.log",
    benchmark:
        "<results>/benchmarks/build_catalogue.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(4000),
    params:
        settings=plan.settings("gaia.release"),
        code=code("build_catalogue.py"),
    script:
        "../scripts/build_catalogue.py"


rule write_cds:
    input:
        catalogue="<results>/catalogue/{catalogue}.parquet",
    output:
        data="<results>/catalogue/cds/{catalogue}/{catalogue}.dat",
        readme="<results>/catalogue/cds/{catalogue}/ReadMe",
    log:
        "<results>/logs/write_cds/{catalogue}.log",
    benchmark:
        "<results>/benchmarks/write_cds/{catalogue}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        code=code("write_cds.py"),
    script:
        "../scripts/write_cds.py"
