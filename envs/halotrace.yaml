channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      # Snakemake copies this file elsewhere, so the Snakefile supplies the path of the pins.
      - -r ${HALOTRACE_PINS}
