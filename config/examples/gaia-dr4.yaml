# After surveys.yaml: Gaia DR4. Untested: every name here dates from before the release.
gaia:
  release: dr4
  epoch: 2017.5
  band: [8460, 8700]
  ids: {reference: dr3}

inputs:
  parent: resources/downloads/gspspec_gravities.parquet
  # These carry DR3 ids, or need DR3's distances.
  clusters: null
  gspspec: null
  apogee: null
gse:
  apogee: null
creek:
  train_on: {gaia_eso: simulated}

archives:
  spectra_url: https://cdn.gea.esac.esa.int/Gaia/g{release}/Spectroscopy/rvs_mean_spectrum/
  queries:
    # Bailer-Jones distances exist for DR3 ids only, so distances come from parallaxes.
    astrometry: &without_distances
      select: >-
        source_id, ra, ra_error, dec, dec_error, parallax, parallax_error, pmra, pmra_error,
        pmdec, pmdec_error, pmra_pmdec_corr, radial_velocity, radial_velocity_error, ruwe
      tables: gaia{release}.gaia_source
    gaia_eso_astrometry: *without_distances

orbits:
  parallax_zero_point: 0
inference:
  shards: 5000
