rule plot_validation:
    input:
        training="<results>/cannon/training_set.parquet",
        stars="<results>/cannon/out_of_fold.parquet",
    output:
        kiel=report(
            "<results>/figures/kiel_diagram.png",
            caption="captions/kiel_diagram.rst",
            category="The Cannon",
        ),
        one_to_one=report(
            "<results>/figures/one_to_one.png",
            caption="captions/one_to_one.rst",
            category="The Cannon",
        ),
        residuals=report(
            "<results>/figures/residuals.png",
            caption="captions/residuals.rst",
            category="The Cannon",
        ),
    log:
        "<results>/logs/plot_validation.log",
    benchmark:
        "<results>/benchmarks/plot_validation.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=code("plot_validation.py"),
    script:
        "../scripts/plot_validation.py"


rule plot_coefficients:
    input:
        model="<results>/cannon/model.parquet",
        spectra="<results>/cannon/training_spectra.parquet",
        lines=[NEUTRON_CAPTURE_LINES, STRONG_LINES],
    output:
        figure=report(
            "<results>/figures/coefficients.png",
            caption="captions/coefficients.rst",
            category="The Cannon",
        ),
    log:
        "<results>/logs/plot_coefficients.log",
    benchmark:
        "<results>/benchmarks/plot_coefficients.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        mem_mb=1000,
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
        chi_square=report(
            "<results>/figures/chi_square.png",
            caption="captions/chi_square.rst",
            category="The Cannon",
        ),
        errors=report(
            "<results>/figures/errors_against_snr.png",
            caption="captions/errors_against_snr.rst",
            category="The Cannon",
        ),
    log:
        "<results>/logs/plot_errors.log",
    benchmark:
        "<results>/benchmarks/plot_errors.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        mem_mb=3000,
    params:
        code=code("plot_errors.py"),
    script:
        "../scripts/plot_errors.py"
