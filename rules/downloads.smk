# Downloads run where Snakemake does, and one at a time: each has several connections of its own.
workflow.register_resource("download", 1)


use rule step as download_file with:
    output:
        file="resources/downloads/{name}",
    pathvars:
        job="download_file/{name}",
    wildcard_constraints:
        name=downloads.file_names,
    localrule: True
    resources:
        **needs(1000),
        download=1,
    params:
        **fetches("file"),
        settings=downloads.file,


use rule step as download_spectra with:
    output:
        receipt="<results>/downloads/{collection}-{part}.txt",
    pathvars:
        job="download_spectra/{collection}-{part}",
    localrule: True
    resources:
        **needs(1000),
        download=1,
    params:
        **fetches("spectra"),
        settings=downloads.bulk,
        url=plan.config.spectra_url,


use rule step as download_table with:
    input:
        stars=downloads.stars_of_table,
    output:
        table="resources/downloads/{name}.parquet",
    pathvars:
        job="download_table/{name}",
    wildcard_constraints:
        name=downloads.table_names,
    localrule: True
    resources:
        **needs(1000),
        download=1,
    params:
        **fetches("table"),
        settings=downloads.table,


use rule step as download_neighbours with:
    input:
        stars=downloads.ids_of_table,
    output:
        table="resources/downloads/neighbours/{table}.parquet",
    pathvars:
        job="download_neighbours/{table}",
    localrule: True
    resources:
        **needs(1000),
        download=1,
    params:
        **fetches("neighbours"),
        settings=downloads.neighbours,
