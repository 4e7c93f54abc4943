# Snakemake reads this by itself. Its trigger `code` is left out, because that goes by a script's
# date: a new comment would rerun a step, and an upgrade would fetch every download again.
# Each step has a digest of its code in `params` instead.
rerun-triggers: [mtime, params, input, software-env]
