"""The workflow's own files: Parquet with its provenance, models, FITS and CDS catalogues."""
