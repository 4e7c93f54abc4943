"""The cross-match and the cuts that choose the survey's giants and the training set."""
