rule plot_gse_chemistry:
    input:
        stars="<results>/gse/stars.parquet",
        coefficients="<results>/gse/coefficients.parquet",
        draws="<results>/gse/draws.parquet",
        ratios="<results>/gse/ratios.parquet",
        others="<results>/gse/other_samples.parquet",
    output:
        **figure("posterior", "gse_posterior", "GSE"),
        **figure("highlighted", "gse_ratios", "GSE"),
        **figure("densities", "gse_ratio_densities", "GSE"),
        **figure("abundances", "gse_abundances", "GSE"),
        **figure("all_ratios", "gse_all_ratios", "GSE"),
    log:
        "<results>/logs/plot_gse_chemistry.log",
    benchmark:
        "<results>/benchmarks/plot_gse_chemistry.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        code=code("plot_gse_chemistry.py"),
    script:
        "../scripts/plot_gse_chemistry.py"


rule plot_gse_orbits:
    input:
        stars="<results>/gse/stars.parquet",
        purity="<results>/gse/purity.parquet",
        completeness="<results>/gse/completeness.parquet",
    output:
        **figure("orbits", "gse_orbits", "GSE"),
        **figure("purity", "gse_purity", "GSE"),
    log:
        "<results>/logs/plot_gse_orbits.log",
    benchmark:
        "<results>/benchmarks/plot_gse_orbits.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=plan.settings("gse.box"),
        code=code("plot_gse_orbits.py"),
    script:
        "../scripts/plot_gse_orbits.py"
