"""What the Snakefile needs to build the DAG. Nothing here imports NumPy, so dry runs are quick."""
