CAPTIONS = sorted((ROOT / "rules" / "captions").glob("*.rst"))
TEMPLATE = ROOT / "scripts" / "halotrace" / "report" / "page.html"
ABOUT_RUN = {
    "figures": [workflow.pathvars.apply(str(file)) for file in RESULTS if file.endswith(".png")],
    "run": describe_run(plan, ROOT / "config"),
}


rule write_report:
    input:
        results=RESULTS,
        captions=CAPTIONS,
        template=TEMPLATE,
    output:
        page="<results>/report.html",
    log:
        "<results>/logs/write_report.log",
    benchmark:
        "<results>/benchmarks/write_report.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        **ABOUT_RUN,
        code=code("write_report.py"),
    script:
        "../scripts/write_report.py"


# It asks for no result, and so shows a run as far as it has come.
rule report:
    input:
        captions=CAPTIONS,
        template=TEMPLATE,
    log:
        "<results>/logs/report.log",
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        **ABOUT_RUN,
        code=code("write_report.py"),
    script:
        "../scripts/write_report.py"


rule inspect_star:
    input:
        labels="<results>/cannon/labels.parquet",
        index="<results>/selection/survey_stars.parquet",
        model=plan.model("model"),
        stores=plan.stores("survey"),
        orbits="<results>/orbits/cannon.parquet" if "cannon" in plan.samples() else [],
        potential=f"<results>/potentials/{plan.config.orbits.potential}.parquet",
    output:
        figure="<results>/stars/{star}.png",
        figure_pdf="<results>/stars/{star}.pdf",
    log:
        "<results>/logs/inspect_star/{star}.log",
    benchmark:
        "<results>/benchmarks/inspect_star/{star}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        code=code("inspect_star.py"),
    script:
        "../scripts/inspect_star.py"
