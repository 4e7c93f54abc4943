# Both papers on the public archives. docs/surveys.md says what is fetched, and what is untested.
# A missing file under resources/downloads/ is fetched. To use a copy of yours, give its path.
inputs:
  spectra: archive
  reference: resources/downloads/galah_dr4_allstar_240705.fits
  astrometry: resources/downloads/astrometry.parquet
  # Or resources/downloads/gspspec_gravities.parquet, to choose giants by GSP-Spec's log g.
  parent: resources/downloads/parent.parquet
  clusters: resources/downloads/clusters.zip
  apogee: resources/downloads/allStar-dr17-synspec_rev1.fits
  gaia_eso: resources/downloads/gaia_eso.parquet
  gaia_eso_astrometry: resources/downloads/gaia_eso_astrometry.parquet
  gspspec: resources/downloads/gspspec_halo.parquet

orbits:
  shards: 8

# The paper's own members are not public. If you have the list, set members and unset apogee.
gse:
  apogee: resources/downloads/allStar-dr17-synspec_rev1.fits

creek:
  seeds: 5
