use rule step as select_gse_training with:
    input:
        **samples.gse_inputs(),
    output:
        stars="<results>/gse/sample.parquet",
        cuts="<results>/gse/cut_flow.parquet",
    pathvars:
        job="select_gse_training",
    resources:
        **needs(3000),
    params:
        **runs("gse/select_gse_training.py"),
        settings=plan.settings(
            "gse.features",
            "gse.coefficients",
            "gse.members_where",
            "gse.box",
            "gse.box_members",
            "gse.comparison_stars",
            "seed",
        )
        | plan.id_settings("members"),


use rule step as fit_gse with:
    input:
        stars=rules.select_gse_training.output.stars,
    output:
        coefficients="<results>/gse/coefficients.parquet",
        draws="<results>/gse/draws.parquet",
        training="<results>/gse/training_set.parquet",
    pathvars:
        job="fit_gse",
    resources:
        **needs(2000, minutes=120),
    params:
        **runs("gse/fit_gse.py"),
        settings=plan.settings("gse.coefficients", "gse.sampler", "seed"),


use rule step as fit_orbit_mixture with:
    input:
        stars=rules.select_gse_training.output.stars,
    output:
        mixture="<results>/gse/mixture.parquet",
    pathvars:
        job="fit_orbit_mixture",
    resources:
        **needs(3000),
    params:
        **runs("gse/fit_orbit_mixture.py"),
        settings=plan.settings("gse.max_fe_h", "seed"),


use rule step as classify_gse with:
    input:
        stars=rules.select_gse_training.output.stars,
        coefficients=rules.fit_gse.output.coefficients,
        draws=rules.fit_gse.output.draws,
        training=rules.fit_gse.output.training,
        mixture=rules.fit_orbit_mixture.output.mixture,
    output:
        stars="<results>/gse/stars.parquet",
        thresholds="<results>/gse/thresholds.parquet",
        purity="<results>/gse/purity.parquet",
        completeness="<results>/gse/completeness.parquet",
    pathvars:
        job="classify_gse",
    params:
        **runs("gse/classify_gse.py"),
        settings=plan.settings("gse.probability", "gse.threshold", "seed"),


use rule step as build_gse_catalogue with:
    input:
        stars=rules.classify_gse.output.stars,
    output:
        parquet="<results>/catalogue/gse.parquet",
        fits="<results>/catalogue/gse.fits",
    pathvars:
        job="build_gse_catalogue",
    params:
        **runs("gse/build_gse_catalogue.py"),
        settings=plan.settings("gse.sample", "gaia.release"),


use rule step as describe_gse with:
    input:
        stars=rules.classify_gse.output.stars,
        catalogues=list(plan.config.gse.catalogues.values()),
    output:
        abundances="<results>/gse/abundances.parquet",
        dynamics="<results>/gse/dynamics.parquet",
        ratios="<results>/gse/ratios.parquet",
        forest="<results>/gse/forest.parquet",
        others="<results>/gse/other_samples.parquet",
    pathvars:
        job="describe_gse",
    params:
        **runs("gse/describe_gse.py"),
        settings=plan.settings(
            "gse.ratio_elements", "gse.highlighted_ratios", "gse.catalogues", "seed"
        ),


use rule step as plot_gse_chemistry with:
    input:
        stars=rules.classify_gse.output.stars,
        coefficients=rules.fit_gse.output.coefficients,
        draws=rules.fit_gse.output.draws,
        ratios=rules.describe_gse.output.ratios,
        others=rules.describe_gse.output.others,
    output:
        **figure("posterior", "gse_posterior", "GSE"),
        **figure("highlighted", "gse_ratios", "GSE"),
        **figure("densities", "gse_ratio_densities", "GSE"),
        **figure("abundances", "gse_abundances", "GSE"),
        **figure("all_ratios", "gse_all_ratios", "GSE"),
    pathvars:
        job="plot_gse_chemistry",
    params:
        **runs("gse/plot_gse_chemistry.py"),


use rule step as plot_gse_orbits with:
    input:
        stars=rules.classify_gse.output.stars,
        purity=rules.classify_gse.output.purity,
        completeness=rules.classify_gse.output.completeness,
    output:
        **figure("orbits", "gse_orbits", "GSE"),
        **figure("purity", "gse_purity", "GSE"),
    pathvars:
        job="plot_gse_orbits",
    params:
        **runs("gse/plot_gse_orbits.py"),
        settings=plan.settings("gse.box"),
