# What every step shares. A step names its log with the pathvar `job`, and its script with `runs`.
rule step:
    log:
        "<results>/logs/<job>.log",
    benchmark:
        "<results>/benchmarks/<job>.tsv"
    pathvars:
        job="step",
    conda:
        "../envs/halotrace.yaml"
    resources:
        **needs(2000),
    params:
        script="",
    script:
        "../scripts/{params.script}"
