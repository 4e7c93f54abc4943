rule select_gse_training:
    input:
        **samples.gse_inputs(),
    output:
        stars="<results>/gse/sample.parquet",
        cuts="<results>/gse/cut_flow.parquet",
    log:
        "<results>/logs/select_gse_training.log",
    benchmark:
        "<results>/benchmarks/select_gse_training.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        settings=plan.settings("gse.features", "gse.coefficients", "gse.members_where", "gse.box", "gse.box_members", "gse.comparison_stars", "seed") | plan.id_settings("members"),
        code=code("select_gse_training.py"),
    script:
        "../scripts/select_gse_training.py"


rule fit_gse:
    input:
        stars="<results>/gse/sample.parquet",
    output:
        coefficients="<results>/gse/coefficients.parquet",
        draws="<results>/gse/draws.parquet",
        training="<results>/gse/training_set.parquet",
    log:
        "<results>/logs/fit_gse.log",
    benchmark:
        "<results>/benchmarks/fit_gse.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000, minutes=120),
    params:
        settings=plan.settings("gse.coefficients", "gse.sampler", "seed"),
        code=code("fit_gse.py"),
    script:
        "../scripts/fit_gse.py"


rule fit_orbit_mixture:
    input:
        stars="<results>/gse/sample.parquet",
    output:
        mixture="<results>/gse/mixture.parquet",
    log:
        "<results>/logs/fit_orbit_mixture.log",
    benchmark:
        "<results>/benchmarks/fit_orbit_mixture.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        settings=plan.settings("gse.max_fe_h", "seed"),
        code=code("fit_orbit_mixture.py"),
    script:
        "../scripts/fit_orbit_mixture.py"


rule classify_gse:
    input:
        stars="<results>/gse/sample.parquet",
        coefficients="<results>/gse/coefficients.parquet",
        draws="<results>/gse/draws.parquet",
        training="<results>/gse/training_set.parquet",
        mixture="<results>/gse/mixture.parquet",
    output:
        stars="<results>/gse/stars.parquet",
        thresholds="<results>/gse/thresholds.parquet",
        purity="<results>/gse/purity.parquet",
        completeness="<results>/gse/completeness.parquet",
    log:
        "<results>/logs/classify_gse.log",
    benchmark:
        "<results>/benchmarks/classify_gse.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=plan.settings("gse.probability", "gse.threshold", "seed"),
        code=code("classify_gse.py"),
    script:
        "../scripts/classify_gse.py"


rule build_gse_catalogue:
    input:
        stars="<results>/gse/stars.parquet",
    output:
        parquet="<results>/catalogue/gse.parquet",
        fits="<results>/catalogue/gse.fits",
    log:
        "<results>/logs/build_gse_catalogue.log",
    benchmark:
        "<results>/benchmarks/build_gse_catalogue.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=plan.settings("gse.sample", "gaia.release"),
        code=code("build_gse_catalogue.py"),
    script:
        "../scripts/build_gse_catalogue.py"


rule describe_gse:
    input:
        stars="<results>/gse/stars.parquet",
        catalogues=list(plan.config.gse.catalogues.values()),
    output:
        abundances="<results>/gse/abundances.parquet",
        dynamics="<results>/gse/dynamics.parquet",
        ratios="<results>/gse/ratios.parquet",
        forest="<results>/gse/forest.parquet",
        others="<results>/gse/other_samples.parquet",
    log:
        "<results>/logs/describe_gse.log",
    benchmark:
        "<results>/benchmarks/describe_gse.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=plan.settings("gse.ratio_elements", "gse.highlighted_ratios", "gse.catalogues", "seed"),
        code=code("describe_gse.py"),
    script:
        "../scripts/describe_gse.py"
