rule train_siamese:
    input:
        unpack(samples.teacher_inputs),
        halo="<results>/creek/{sample}/halo.parquet",
    output:
        nets="<results>/creek/{sample}/seeds/{seed}/nets.parquet",
    log:
        "<results>/logs/train_siamese/{sample}-{seed}.log",
    benchmark:
        "<results>/benchmarks/train_siamese/{sample}-{seed}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        settings=samples.siamese_settings,
        code=code("train_siamese.py"),
    script:
        "../scripts/train_siamese.py"


rule link_stars:
    input:
        halo="<results>/creek/{sample}/halo.parquet",
        tracks="<results>/creek/{sample}/tracks.parquet",
        nets="<results>/creek/{sample}/seeds/{seed}/nets.parquet",
    output:
        graphs="<results>/creek/{sample}/seeds/{seed}/graphs.parquet",
    log:
        "<results>/logs/link_stars/{sample}-{seed}.log",
    benchmark:
        "<results>/benchmarks/link_stars/{sample}-{seed}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000, minutes=60),
    params:
        settings=plan.settings("creek.links"),
        code=code("link_stars.py"),
    script:
        "../scripts/link_stars.py"


rule train_autoencoder:
    input:
        graphs="<results>/creek/{sample}/seeds/{seed}/graphs.parquet",
    output:
        latent="<results>/creek/{sample}/seeds/{seed}/latent.parquet",
    log:
        "<results>/logs/train_autoencoder/{sample}-{seed}.log",
    benchmark:
        "<results>/benchmarks/train_autoencoder/{sample}-{seed}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000, minutes=120),
    params:
        settings=plan.settings("creek.autoencoder", "seed"),
        code=code("train_autoencoder.py"),
    script:
        "../scripts/train_autoencoder.py"


rule run_optics:
    input:
        latent="<results>/creek/{sample}/seeds/{seed}/latent.parquet",
    output:
        hierarchies="<results>/creek/{sample}/seeds/{seed}/hierarchies.parquet",
    log:
        "<results>/logs/run_optics/{sample}-{seed}.log",
    benchmark:
        "<results>/benchmarks/run_optics/{sample}-{seed}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        settings=samples.optics_settings,
        code=code("run_optics.py"),
    script:
        "../scripts/run_optics.py"


rule count_smooth:
    input:
        halo="<results>/creek/{sample}/halo.parquet",
        tracks="<results>/creek/{sample}/tracks.parquet",
        nets="<results>/creek/{sample}/seeds/0/nets.parquet",
        potential=samples.potential,
    output:
        balls="<results>/creek/{sample}/balls.parquet",
    log:
        "<results>/logs/count_smooth/{sample}.log",
    benchmark:
        "<results>/benchmarks/count_smooth/{sample}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(3000, minutes=240),
    params:
        settings=plan.settings("creek.null_catalogues", "seed"),
        code=code("count_smooth.py"),
    script:
        "../scripts/count_smooth.py"
