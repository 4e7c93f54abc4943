# After own-halo.yaml: train the GSE classifier on the stars that the table itself labels GES.
samples:
  halo:
    cuts:
      FeH: [null, null]

gse:
  sample: halo
  members_where: {substructure: GES}
  ratio_elements: [Mg, Al, Si, Ni, Fe]

creek:
  samples: []
