# The papers' own choices, where the defaults differ. docs/methods.md gives the reasons.
cuts:
  flag_fe_h: true
