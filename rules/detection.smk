TEMPLATE_SETTINGS = [
    "detection.elements",
    "detection.line_list",
    "detection.synthetic",
    "detection.medium",
    "detection.star",
    "detection.resolution",
]


use rule step as detect_lines with:
    input:
        stars=rules.select_training.output.stars,
        spectra=rules.select_training.output.spectra,
        model=rules.train_model.output.model,
        lines=LINE_LISTS,
        files=plan.template_files(),
    output:
        significance="<results>/detection/significance.parquet",
        lines="<results>/detection/lines.parquet",
    pathvars:
        job="detect_lines",
    params:
        **runs("detection/detect_lines.py", *LINE_LISTS),
        settings=plan.settings(*TEMPLATE_SETTINGS, "seed"),


use rule step as cross_correlate with:
    input:
        labels=rules.flag_labels.output.labels,
        index="<results>/selection/survey_stars.parquet",
        stores=plan.stores("survey"),
        lines=LINE_LISTS,
        files=plan.template_files(),
    output:
        ccf="<results>/detection/ccf.parquet",
    pathvars:
        job="cross_correlate",
    resources:
        **needs(3000),
    params:
        **runs("detection/cross_correlate.py", *LINE_LISTS),
        settings=plan.settings(
            *TEMPLATE_SETTINGS, "detection.stars", "detection.realisations", "seed"
        ),


use rule step as assess_abundances with:
    input:
        stars=rules.select_training.output.stars,
        spectra=rules.select_training.output.spectra,
        fits=rules.cross_validate.output.stars,
        model=rules.train_model.output.model,
        lines=LINE_LISTS,
        files=plan.template_files(),
    output:
        table="<results>/detection/information.parquet",
    pathvars:
        job="assess_abundances",
    threads: 4
    params:
        **runs("detection/assess_abundances.py", *LINE_LISTS),
        settings=plan.settings("detection.line_list", "detection.medium", "detection.resolution"),


use rule step as plot_ccf with:
    input:
        ccf=rules.cross_correlate.output.ccf,
        significance=rules.detect_lines.output.significance,
    output:
        **figure("figure", "ccf", "Detection"),
    pathvars:
        job="plot_ccf",
    resources:
        **needs(1000),
    params:
        **runs("detection/plot_ccf.py"),


use rule step as plot_pair with:
    input:
        stars=rules.select_training.output.stars,
        spectra=rules.select_training.output.spectra,
        labels=rules.flag_labels.output.labels,
        index="<results>/selection/survey_stars.parquet",
        stores=plan.stores("survey"),
        lines=rules.detect_lines.output.lines,
    output:
        **figure("figure", "pair", "Detection", "pair_{element}"),
    pathvars:
        job="plot_pair/{element}",
    resources:
        **needs(3000),
    params:
        **runs("detection/plot_pair.py"),
        settings=plan.settings("detection.pairs"),
