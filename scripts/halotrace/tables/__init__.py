"""Tables on disk: the workflow's own Parquet and FITS files, and the tables that users supply."""
