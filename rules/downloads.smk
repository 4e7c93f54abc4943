# Downloads have no digest of their code, since an upgrade should not fetch the archives again.
# They run where Snakemake does, and one at a time: each has several connections of its own.
workflow.register_resource("download", 1)


rule download_file:
    localrule: True
    wildcard_constraints:
        name=downloads.file_names,
    output:
        file="resources/downloads/{name}",
    log:
        "<results>/logs/download_file/{name}.log",
    benchmark:
        "<results>/benchmarks/download_file/{name}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
        download=1,
    params:
        settings=downloads.file,
    script:
        "../scripts/download_file.py"


rule download_spectra:
    localrule: True
    output:
        receipt="<results>/downloads/{collection}-{part}.txt",
    log:
        "<results>/logs/download_spectra/{collection}-{part}.log",
    benchmark:
        "<results>/benchmarks/download_spectra/{collection}-{part}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
        download=1,
    params:
        settings=downloads.bulk,
        url=plan.config.spectra_url,
    script:
        "../scripts/download_spectra.py"


rule download_table:
    localrule: True
    wildcard_constraints:
        name=downloads.table_names,
    input:
        stars=downloads.stars_of_table,
    output:
        table="resources/downloads/{name}.parquet",
    log:
        "<results>/logs/download_table/{name}.log",
    benchmark:
        "<results>/benchmarks/download_table/{name}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
        download=1,
    params:
        settings=downloads.table,
    script:
        "../scripts/download_table.py"


rule download_neighbours:
    localrule: True
    input:
        stars=downloads.ids_of_table,
    output:
        table="resources/downloads/neighbours/{table}.parquet",
    log:
        "<results>/logs/download_neighbours/{table}.log",
    benchmark:
        "<results>/benchmarks/download_neighbours/{table}.tsv"
    conda:
        "../envs/halotrace.yaml"
    threads: 1
    resources:
        **needs(1000),
        download=1,
    params:
        settings=downloads.neighbours,
    script:
        "../scripts/download_neighbours.py"
