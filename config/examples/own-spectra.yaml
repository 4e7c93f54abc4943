# Train on your own labelled spectra, and label others on the same wavelength grid.
#   training.npz: flux, flux_error (stars x pixels), labels (stars x labels), label_names
#   survey.npz:   flux, flux_error
# Both may hold wavelength (vacuum Angstrom) and source_id (else the row number).
inputs:
  spectra: resources/own-spectra/survey.npz
  # For a label table and spectra in another format, change these two lines.
  training_spectra: resources/own-spectra/training.npz
  reference: resources/own-spectra/training.npz

# The built-in lines are in the RVS band. For other spectra, list elements and give a line_list.
detection:
  elements: []
