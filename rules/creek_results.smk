rule score_recovery:
    input:
        halo="<results>/creek/{sample}/halo.parquet",
        tracks="<results>/creek/{sample}/tracks.parquet",
        labels="<results>/creek/{sample}/labels.parquet",
        hierarchies=samples.of_each_seed("hierarchies"),
    output:
        clusters="<results>/creek/{sample}/recovery.parquet",
        streams="<results>/creek/{sample}/stream_recovery.parquet",
        seeds="<results>/creek/{sample}/recovery_by_seed.parquet",
        summary="<results>/creek/{sample}/recovery_summary.parquet",
    log:
        "<results>/logs/score_recovery/{sample}.log",
    benchmark:
        "<results>/benchmarks/score_recovery/{sample}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000, minutes=120),
    params:
        settings=samples.optics_settings,
        code=code("score_recovery.py"),
    script:
        "../scripts/score_recovery.py"


rule rank_groups:
    input:
        halo="<results>/creek/{sample}/halo.parquet",
        labels="<results>/creek/{sample}/labels.parquet",
        balls="<results>/creek/{sample}/balls.parquet",
        hierarchies=samples.of_each_seed("hierarchies"),
    output:
        stars="<results>/creek/{sample}/stars.parquet",
        groups="<results>/creek/{sample}/groups.parquet",
        hierarchy="<results>/creek/{sample}/hierarchy.parquet",
    log:
        "<results>/logs/rank_groups/{sample}.log",
    benchmark:
        "<results>/benchmarks/rank_groups/{sample}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        code=code("rank_groups.py"),
    script:
        "../scripts/rank_groups.py"


rule compare_subgroups:
    input:
        stars="<results>/creek/{sample}/stars.parquet",
        hierarchy="<results>/creek/{sample}/seeds/0/hierarchies.parquet",
    output:
        stars="<results>/creek/{sample}/subgroup_stars.parquet",
        tests="<results>/creek/{sample}/subgroup_tests.parquet",
        trends="<results>/creek/{sample}/subgroup_trends.parquet",
    log:
        "<results>/logs/compare_subgroups/{sample}.log",
    benchmark:
        "<results>/benchmarks/compare_subgroups/{sample}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        settings=samples.comparison,
        code=code("compare_subgroups.py"),
    script:
        "../scripts/compare_subgroups.py"


rule plot_creek:
    input:
        stars="<results>/creek/{sample}/stars.parquet",
        nets="<results>/creek/{sample}/seeds/0/nets.parquet",
        parts="<results>/creek/{sample}/subgroup_stars.parquet",
        tests="<results>/creek/{sample}/subgroup_tests.parquet",
        trends="<results>/creek/{sample}/subgroup_trends.parquet",
    output:
        **figure("reachability", "creek_reachability", "CREEK", "creek_reachability_{sample}"),
        **figure("planes", "creek_planes", "CREEK", "creek_planes_{sample}"),
        **figure("abundances", "creek_abundances", "CREEK", "creek_abundances_{sample}"),
        **figure("pairs", "creek_pairs", "CREEK", "creek_pairs_{sample}"),
        **figure("subgroups", "creek_subgroups", "CREEK", "creek_subgroups_{sample}"),
    log:
        "<results>/logs/plot_creek/{sample}.log",
    benchmark:
        "<results>/benchmarks/plot_creek/{sample}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        code=code("plot_creek.py"),
    script:
        "../scripts/plot_creek.py"
