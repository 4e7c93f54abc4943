rule mock_stars:
    output:
        truth="<results>/mock/truth.parquet",
    log:
        "<results>/logs/mock_stars.log",
    benchmark:
        "<results>/benchmarks/mock_stars.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=plan.settings("mock.stars", "mock.seed"),
        mock=True,
        code=code("mock_stars.py"),
    script:
        "../scripts/mock_stars.py"


rule mock_catalogues:
    input:
        truth="<results>/mock/truth.parquet",
    output:
        **MOCK_TABLES,
    log:
        "<results>/logs/mock_catalogues.log",
    benchmark:
        "<results>/benchmarks/mock_catalogues.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=plan.settings("mock.reference_stars", "mock.seed"),
        code=code("mock_catalogues.py"),
    script:
        "../scripts/mock_catalogues.py"


rule mock_spectra:
    input:
        truth="<results>/mock/truth.parquet",
        lines=NEUTRON_CAPTURE_LINES,
        blends=STRONG_LINES,
    output:
        spectra="<results>/mock/rvs/RvsMeanSpectrum_{first}-{last}.csv.gz",
    log:
        "<results>/logs/mock_spectra/{first}-{last}.log",
    benchmark:
        "<results>/benchmarks/mock_spectra/{first}-{last}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        settings=plan.settings("mock.line_depths", "mock.seed"),
        code=code("mock_spectra.py"),
    script:
        "../scripts/mock_spectra.py"


rule mock_halo:
    output:
        **MOCK_HALO,
        truth="<results>/mock/halo/truth.parquet",
    log:
        "<results>/logs/mock_halo.log",
    benchmark:
        "<results>/benchmarks/mock_halo.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=plan.settings("mock.halo_stars", "mock.seed"),
        mock=True,
        code=code("mock_halo.py"),
    script:
        "../scripts/mock_halo.py"
