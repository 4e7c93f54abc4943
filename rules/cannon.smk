rule train_model:
    input:
        stars="<results>/cannon/training_set.parquet",
        spectra="<results>/cannon/training_spectra.parquet",
    output:
        model="<results>/cannon/model.parquet",
    log:
        "<results>/logs/train_model.log",
    benchmark:
        "<results>/benchmarks/train_model.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 2
    resources:
        mem_mb=2000,
    params:
        settings=plan.settings("cannon.estimator", "cannon.order", "cannon.terms", "cannon.windows", "seed"),
        code=code("train_model.py"),
    script:
        "../scripts/train_model.py"


rule train_folds:
    input:
        stars="<results>/cannon/training_set.parquet",
        spectra="<results>/cannon/training_spectra.parquet",
    output:
        models="<results>/cannon/fold_models.parquet",
    log:
        "<results>/logs/train_folds.log",
    benchmark:
        "<results>/benchmarks/train_folds.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 4
    resources:
        mem_mb=2000,
    params:
        settings=plan.settings("cannon.estimator", "cannon.order", "cannon.terms", "cannon.windows", "validation.folds", "seed"),
        code=code("train_folds.py"),
    script:
        "../scripts/train_folds.py"


rule cross_validate:
    input:
        stars="<results>/cannon/training_set.parquet",
        spectra="<results>/cannon/training_spectra.parquet",
        models="<results>/cannon/fold_models.parquet",
    output:
        stars="<results>/cannon/out_of_fold.parquet",
        scores="<results>/cannon/cross_validation.parquet",
    log:
        "<results>/logs/cross_validate.log",
    benchmark:
        "<results>/benchmarks/cross_validate.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 2
    resources:
        mem_mb=2000,
    params:
        settings=plan.settings("inference.realisations", "seed"),
        code=code("cross_validate.py"),
    script:
        "../scripts/cross_validate.py"


rule infer_labels:
    input:
        model="<results>/cannon/model.parquet",
        index="<results>/selection/survey_stars.parquet",
        stores=plan.stores("survey"),
    output:
        labels="<results>/cannon/shards/{shard}.parquet",
    log:
        "<results>/logs/infer_labels/{shard}.log",
    benchmark:
        "<results>/benchmarks/infer_labels/{shard}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        mem_mb=1500,
    params:
        settings=plan.settings("inference.realisations", "seed"),
        shards=plan.config.inference.shards,
        code=code("infer_labels.py"),
    script:
        "../scripts/infer_labels.py"


rule flag_labels:
    input:
        shards=plan.shards(),
        training="<results>/cannon/training_set.parquet",
        scores="<results>/cannon/cross_validation.parquet",
    output:
        labels="<results>/cannon/labels.parquet",
    log:
        "<results>/logs/flag_labels.log",
    benchmark:
        "<results>/benchmarks/flag_labels.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 4
    resources:
        mem_mb=3000,
    params:
        settings=plan.settings("flags"),
        code=code("flag_labels.py"),
    script:
        "../scripts/flag_labels.py"
