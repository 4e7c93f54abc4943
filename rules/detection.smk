TEMPLATE_SETTINGS = [
    "detection.elements",
    "detection.line_list",
    "detection.synthetic",
    "detection.medium",
    "detection.star",
    "detection.resolution",
]


rule detect_lines:
    input:
        stars="<results>/cannon/training_set.parquet",
        spectra="<results>/cannon/training_spectra.parquet",
        lines=[NEUTRON_CAPTURE_LINES, STRONG_LINES],
        files=plan.template_files(),
    output:
        significance="<results>/detection/significance.parquet",
        lines="<results>/detection/lines.parquet",
    log:
        "<results>/logs/detect_lines.log",
    benchmark:
        "<results>/benchmarks/detect_lines.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=plan.settings(*TEMPLATE_SETTINGS, "seed"),
        code=code("detect_lines.py"),
    script:
        "../scripts/detect_lines.py"


rule cross_correlate:
    input:
        labels="<results>/cannon/labels.parquet",
        index="<results>/selection/survey_stars.parquet",
        stores=plan.stores("survey"),
        lines=[NEUTRON_CAPTURE_LINES, STRONG_LINES],
        files=plan.template_files(),
    output:
        ccf="<results>/detection/ccf.parquet",
    log:
        "<results>/logs/cross_correlate.log",
    benchmark:
        "<results>/benchmarks/cross_correlate.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        settings=plan.settings(*TEMPLATE_SETTINGS, "detection.stars", "detection.realisations", "seed"),
        code=code("cross_correlate.py"),
    script:
        "../scripts/cross_correlate.py"


rule test_information:
    input:
        stars="<results>/cannon/training_set.parquet",
        spectra="<results>/cannon/training_spectra.parquet",
        fits="<results>/cannon/out_of_fold.parquet",
        lines=[NEUTRON_CAPTURE_LINES, STRONG_LINES],
        files=plan.template_files(),
    output:
        table="<results>/detection/information.parquet",
    log:
        "<results>/logs/test_information.log",
    benchmark:
        "<results>/benchmarks/test_information.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 4
    resources:
        **needs(2000),
    params:
        settings=plan.settings("detection.line_list", "detection.medium", "detection.resolution"),
        code=code("test_information.py"),
    script:
        "../scripts/test_information.py"


rule plot_ccf:
    input:
        ccf="<results>/detection/ccf.parquet",
        significance="<results>/detection/significance.parquet",
    output:
        **figure("figure", "ccf", "Detection"),
    log:
        "<results>/logs/plot_ccf.log",
    benchmark:
        "<results>/benchmarks/plot_ccf.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        code=code("plot_ccf.py"),
    script:
        "../scripts/plot_ccf.py"


rule plot_pair:
    input:
        stars="<results>/cannon/training_set.parquet",
        spectra="<results>/cannon/training_spectra.parquet",
        labels="<results>/cannon/labels.parquet",
        index="<results>/selection/survey_stars.parquet",
        stores=plan.stores("survey"),
        lines="<results>/detection/lines.parquet",
    output:
        **figure("figure", "pair", "Detection", "pair_{element}"),
    log:
        "<results>/logs/plot_pair/{element}.log",
    benchmark:
        "<results>/benchmarks/plot_pair/{element}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        settings=plan.settings("detection.pairs"),
        code=code("plot_pair.py"),
    script:
        "../scripts/plot_pair.py"
