# Your own table of halo stars, here with the column names of APOGEE DR17, as the sample "halo".
inputs:
  spectra: null

samples:
  halo:
    file: resources/own-halo/stars.csv
    id: APOGEE_ID
    potential: McMillan17
    columns:
      ra: RA
      dec: DEC
      pmra: GAIAEDR3_PMRA
      pmra_error: GAIAEDR3_PMRA_ERROR
      pmdec: GAIAEDR3_PMDEC
      pmdec_error: GAIAEDR3_PMDEC_ERROR
      radial_velocity: VHELIO_AVG
      radial_velocity_error: 0.1
      # The 50th, 16th and 84th percentiles in parsec. For kpc, use distance and distance_error.
      r_med_geo: dist_pc
      r_lo_geo: dist_lo_pc
      r_hi_geo: dist_hi_pc
      snr: SNR
      Teff: TEFF
      logg: LOGG
      FeH: FE_H
      MgFe: MG_FE
      AlFe: AL_FE
      SiFe: SI_FE
      CaFe: CA_FE
      NiFe: NI_FE
    text_columns:
      cluster: cluster
      substructure: substructure
    cuts:
      snr: [70, null]
      Teff: [3500, 6500]
      FeH: [null, -1]
