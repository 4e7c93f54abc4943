rule train_model:
    input:
        stars="<results>/cannon/training_set.parquet",
        spectra="<results>/cannon/training_spectra.parquet",
    output:
        model="<results>/cannon/trained.parquet",
    log:
        "<results>/logs/train_model.log",
    benchmark:
        "<results>/benchmarks/train_model.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000, minutes=60),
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
        **needs(2000, minutes=240),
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
    threads: 1
    resources:
        **needs(2000, minutes=60),
    params:
        settings=plan.settings("inference.realisations", "seed"),
        code=code("cross_validate.py"),
    script:
        "../scripts/cross_validate.py"


# A saved model may be this very file, which must then stay as it is.
if not plan.config.inputs.model:

    rule bundle_model:
        input:
            trained="<results>/cannon/trained.parquet",
            scores="<results>/cannon/cross_validation.parquet",
        output:
            model="<results>/cannon/model.parquet",
        log:
            "<results>/logs/bundle_model.log",
        benchmark:
            "<results>/benchmarks/bundle_model.tsv"
        conda:
            "../envs/halotrace.yaml"
        threads: 1
        resources:
            **needs(1000),
        params:
            settings=plan.settings("preparation"),
            code=code("bundle_model.py"),
        script:
            "../scripts/bundle_model.py"


rule infer_labels:
    input:
        **plan.selection_inputs(),
        model=plan.model("trained"),
        store="<results>/spectra/survey/{part}.parquet",
    output:
        labels="<results>/cannon/shards/{part}-{shard}.parquet",
    log:
        "<results>/logs/infer_labels/{part}-{shard}.log",
    benchmark:
        "<results>/benchmarks/infer_labels/{part}-{shard}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1500, minutes=60),
    params:
        settings=plan.settings("inference.realisations", "giants", "seed"),
        shards=plan.shards_of_part,
        code=code("infer_labels.py"),
    script:
        "../scripts/infer_labels.py"


rule flag_labels:
    input:
        shards=plan.shards(),
        index="<results>/selection/survey_stars.parquet",
        model=plan.model("model"),
    output:
        labels="<results>/cannon/labels.parquet",
    log:
        "<results>/logs/flag_labels.log",
    benchmark:
        "<results>/benchmarks/flag_labels.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 2
    resources:
        **needs(2000),
    params:
        settings=plan.settings("flags"),
        code=code("flag_labels.py"),
    script:
        "../scripts/flag_labels.py"
