use rule step as mock_stars with:
    output:
        truth="<results>/mock/truth.parquet",
    pathvars:
        job="mock_stars",
    params:
        **runs("mock/mock_stars.py"),
        settings=plan.settings("mock.stars", "mock.seed"),
        mock=True,


use rule step as mock_catalogues with:
    input:
        truth=rules.mock_stars.output.truth,
    output:
        **MOCK_TABLES,
    pathvars:
        job="mock_catalogues",
    params:
        **runs("mock/mock_catalogues.py"),
        settings=plan.settings("mock.reference_stars", "mock.seed"),


use rule step as mock_spectra with:
    input:
        truth=rules.mock_stars.output.truth,
        lines=NEUTRON_CAPTURE_LINES,
        blends=STRONG_LINES,
    output:
        spectra="<results>/mock/rvs/RvsMeanSpectrum_{first}-{last}.csv.gz",
    pathvars:
        job="mock_spectra/{first}-{last}",
    resources:
        **needs(1000),
    params:
        **runs("mock/mock_spectra.py", *LINE_LISTS),
        settings=plan.settings("mock.line_depths", "mock.seed"),


use rule step as mock_halo with:
    output:
        **MOCK_HALO,
        truth="<results>/mock/halo/truth.parquet",
    pathvars:
        job="mock_halo",
    params:
        **runs("mock/mock_halo.py"),
        settings=plan.settings("mock.halo_stars", "mock.seed"),
        mock=True,
