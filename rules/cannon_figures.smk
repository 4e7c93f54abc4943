rule plot_validation:
    input:
        training="<results>/cannon/training_set.parquet",
        stars="<results>/cannon/out_of_fold.parquet",
    output:
        **figure("kiel", "kiel_diagram", "The Cannon"),
        **figure("one_to_one", "one_to_one", "The Cannon"),
        **figure("residuals", "residuals", "The Cannon"),
    log:
        "<results>/logs/plot_validation.log",
    benchmark:
        "<results>/benchmarks/plot_validation.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        code=code("plot_validation.py"),
    script:
        "../scripts/plot_validation.py"


rule plot_coefficients:
    input:
        model="<results>/cannon/trained.parquet",
        spectra="<results>/cannon/training_spectra.parquet",
        lines=[NEUTRON_CAPTURE_LINES, STRONG_LINES],
    output:
        **figure("figure", "coefficients", "The Cannon"),
    log:
        "<results>/logs/plot_coefficients.log",
    benchmark:
        "<results>/benchmarks/plot_coefficients.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        settings=plan.settings("seed"),
        code=code("plot_coefficients.py"),
    script:
        "../scripts/plot_coefficients.py"


rule plot_errors:
    input:
        labels="<results>/cannon/labels.parquet",
        curves="<results>/cannon/error_curves.parquet",
    output:
        **figure("chi_square", "chi_square", "The Cannon"),
        **figure("errors", "errors_against_snr", "The Cannon"),
    log:
        "<results>/logs/plot_errors.log",
    benchmark:
        "<results>/benchmarks/plot_errors.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000),
    params:
        code=code("plot_errors.py"),
    script:
        "../scripts/plot_errors.py"
