# A first run on real data: train on 4,000 public RVS giants with APOGEE labels (CC BY 4.0, from
# Belokurov's Cannon tutorial), and label the stars of three of Gaia's bulk files.
inputs:
  spectra: archive
  only: 3
  training_spectra: resources/downloads/rvs_apogee.npz
  reference: resources/downloads/labels_rvs.parquet
  astrometry: resources/downloads/astrometry.parquet
  parent: resources/downloads/gspspec_gravities.parquet

tables:
  reference:
    id: row
    columns: {Teff: teff, logg: logg, FeH: fe_h, MgFe: mg_fe, SiFe: si_fe, CaFe: ca_fe, NiFe: ni_fe}

# These labels have no neutron-capture element, and three files hold too few halo stars.
detection:
  elements: []
gse:
  sample: null
