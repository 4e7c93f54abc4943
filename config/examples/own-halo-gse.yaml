# After own-halo.yaml: look for GSE among the table's field stars, at every metallicity.
samples:
  halo:
    cuts:
      FeH: [null, null]

gse:
  sample: halo
  # Optional: the stars that the table labels as GSE train the Cannon paper's classifier.
  members_where: {substructure: GES}
  ratio_elements: [Mg, Al, Si, Ni, Fe]

creek:
  samples: []
