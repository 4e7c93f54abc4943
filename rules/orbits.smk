ORBIT_SETTINGS = [
    "orbits.frame",
    "orbits.engine",
    "orbits.gyr",
    "orbits.distance",
    "orbits.parallax_zero_point",
    "orbits.max_ruwe",
    "orbits.max_distance_error",
    "orbits.realisations",
]


rule tabulate_potential:
    output:
        potential="<results>/potentials/{potential}.parquet",
    log:
        "<results>/logs/tabulate_potential/{potential}.log",
    benchmark:
        "<results>/benchmarks/tabulate_potential/{potential}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
    params:
        code=code("tabulate_potential.py"),
    script:
        "../scripts/tabulate_potential.py"


rule read_sample:
    wildcard_constraints:
        sample=r"(?!cannon\.)\w+",
    input:
        unpack(samples.sources),
    output:
        stars="<results>/samples/{sample}.parquet",
        cuts="<results>/samples/cuts/{sample}.parquet",
    log:
        "<results>/logs/read_sample/{sample}.log",
    benchmark:
        "<results>/benchmarks/read_sample/{sample}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(4000),
    params:
        settings=samples.reading,
        mock=samples.is_mock,
        code=code("read_sample.py"),
    script:
        "../scripts/read_sample.py"


rule join_astrometry:
    input:
        stars="<results>/selection/survey_stars.parquet",
        astrometry=plan.table("astrometry"),
    output:
        stars="<results>/samples/cannon.parquet",
    log:
        "<results>/logs/join_astrometry.log",
    benchmark:
        "<results>/benchmarks/join_astrometry.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        code=code("join_astrometry.py"),
    script:
        "../scripts/join_astrometry.py"


rule compute_orbits:
    input:
        stars="<results>/samples/{sample}.parquet",
        potential=samples.potential,
    output:
        orbits="<results>/orbits/shards/{sample}/{shard}.parquet",
    log:
        "<results>/logs/compute_orbits/{sample}-{shard}.log",
    benchmark:
        "<results>/benchmarks/compute_orbits/{sample}-{shard}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1500, minutes=60),
    params:
        settings=plan.settings(*ORBIT_SETTINGS, "seed"),
        shards=samples.shard_count,
        code=code("compute_orbits.py"),
    script:
        "../scripts/compute_orbits.py"


rule merge_orbits:
    input:
        shards=samples.orbit_shards,
    output:
        orbits="<results>/orbits/{sample}.parquet",
    log:
        "<results>/logs/merge_orbits/{sample}.log",
    benchmark:
        "<results>/benchmarks/merge_orbits/{sample}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(2000),
    params:
        code=code("merge_orbits.py"),
    script:
        "../scripts/merge_orbits.py"
