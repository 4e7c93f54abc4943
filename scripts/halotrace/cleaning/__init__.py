"""The cleaning that every table gets, whether it comes from a file or from Python."""
