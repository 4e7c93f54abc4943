# Another instrument, from its FITS files to GSE probabilities and CREEK groups.
# `./run python -m halotrace.mock.other_survey resources/own-survey` writes a mock of these files.
inputs:
  spectra: resources/own-survey/spectra
  reference: resources/own-survey/labels.csv
  astrometry: resources/own-survey/astrometry.fits
  files_per_job: 1000

preparation:
  grid: [[4000, 4240, 0.06], [5200, 5520, 0.08], [6200, 6600, 0.1]]
  medium: air
  velocity: VRAD
  continuum: 10

cannon:
  line_list: resources/own-survey/lines.csv

tables:
  reference:
    id: NAME
  astrometry:
    match_arcsec: 1
    columns:
      {ra: RAJ, dec: DEJ, pmra: MU_RA, pmdec: MU_DE, radial_velocity: VLOS, distance: DIST, distance_error: DIST_SIG}
    units: {distance: pc, distance_error: pc, radial_velocity: m/s}

creek:
  samples: [cannon]
  seeds: 5
