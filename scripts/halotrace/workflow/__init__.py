"""What the Snakefile needs to build the DAG, and what a script knows of its job.

The modules that the Snakefile imports load no NumPy, so that dry runs are quick.
"""
