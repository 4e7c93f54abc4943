# The papers' own choices, where the defaults differ. docs/methods.md gives the reasons.
cuts:
  flag_fe_h: true

cannon:
  estimator: plain

gse:
  sampler: {chains: 1, warmup: 25000, draws: 75000}
  probability: published
