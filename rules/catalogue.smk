use rule step as fit_error_curves with:
    input:
        labels=rules.flag_labels.output.labels,
    output:
        curves="<results>/cannon/error_curves.parquet",
    pathvars:
        job="fit_error_curves",
    resources:
        **needs(3000),
    params:
        **runs("catalogue/fit_error_curves.py"),


use rule step as build_catalogue with:
    input:
        labels=rules.flag_labels.output.labels,
        information=plan.if_possible("training", "<results>/detection/information.parquet"),
        astrometry=plan.table("astrometry"),
    output:
        parquet="<results>/catalogue/stars.parquet",
        fits="<results>/catalogue/stars.fits",
    pathvars:
        job="build_catalogue",
    resources:
        **needs(4000),
    params:
        **runs("catalogue/build_catalogue.py"),
        settings=plan.settings("gaia.release"),


use rule step as write_cds with:
    input:
        catalogue="<results>/catalogue/{catalogue}.parquet",
    output:
        data="<results>/catalogue/cds/{catalogue}/{catalogue}.dat",
        readme="<results>/catalogue/cds/{catalogue}/ReadMe",
    pathvars:
        job="write_cds/{catalogue}",
    resources:
        **needs(1000),
    params:
        **runs("catalogue/write_cds.py"),
