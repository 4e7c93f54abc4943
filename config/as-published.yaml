# The papers' own choices, where the defaults differ. docs/methods.md gives the reasons.
cuts:
  flag_fe_h: true

cannon:
  estimator: plain

gse:
  sampler: {chains: 1, warmup: 25000, draws: 75000}
  probability: published

halo:
  abundances: {apogee: [MH, AlphaM]}
  require_all_abundances: true

creek:
  recipe: published
  seeds: 1
  siamese: {steps: 2000}
  links: {per_star: null, threshold: 0.8}
  autoencoder: {layers: [300, 100, 5], epochs: 800, learning_rate: 0.001, link_loss: 0}
  optics: {xi_of: {gaia_eso: 0.01}}
