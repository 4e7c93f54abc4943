rule check_low_snr:
    input:
        labels="<results>/cannon/labels.parquet",
        reference="<results>/cannon/low_snr_reference.parquet",
    output:
        scores="<results>/checks/low_snr.parquet",
    log:
        "<results>/logs/check_low_snr.log",
    benchmark:
        "<results>/benchmarks/check_low_snr.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        code=code("check_low_snr.py"),
    script:
        "../scripts/check_low_snr.py"


rule check_clusters:
    input:
        labels="<results>/cannon/labels.parquet",
        members=plan.source("clusters"),
    output:
        scatter="<results>/checks/clusters.parquet",
    log:
        "<results>/logs/check_clusters.log",
    benchmark:
        "<results>/benchmarks/check_clusters.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        settings=plan.settings("halo.min_membership"),
        code=code("check_clusters.py"),
    script:
        "../scripts/check_clusters.py"
