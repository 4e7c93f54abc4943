rule select_halo:
    input:
        unpack(samples.halo_inputs),
        stars="<results>/samples/{sample}.parquet",
        orbits="<results>/orbits/{sample}.parquet",
    output:
        halo="<results>/creek/{sample}/halo.parquet",
        cuts="<results>/creek/{sample}/cuts.parquet",
    log:
        "<results>/logs/select_halo/{sample}.log",
    benchmark:
        "<results>/benchmarks/select_halo/{sample}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        settings=samples.halo_settings,
        code=code("select_halo.py"),
    script:
        "../scripts/select_halo.py"


rule describe_halo:
    input:
        unpack(samples.stream_inputs),
        halo="<results>/creek/{sample}/halo.parquet",
    output:
        labels="<results>/creek/{sample}/labels.parquet",
        census="<results>/creek/{sample}/census.parquet",
        elements="<results>/creek/{sample}/elements.parquet",
        trends="<results>/creek/{sample}/cluster_trends.parquet",
    log:
        "<results>/logs/describe_halo/{sample}.log",
    benchmark:
        "<results>/benchmarks/describe_halo/{sample}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=samples.stream_settings,
        code=code("describe_halo.py"),
    script:
        "../scripts/describe_halo.py"


rule trace_stars:
    input:
        halo="<results>/creek/{sample}/halo.parquet",
        potential=samples.potential,
    output:
        tracks="<results>/creek/{sample}/tracks.parquet",
    log:
        "<results>/logs/trace_stars/{sample}.log",
    benchmark:
        "<results>/benchmarks/trace_stars/{sample}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=plan.settings("seed"),
        code=code("trace_stars.py"),
    script:
        "../scripts/trace_stars.py"
