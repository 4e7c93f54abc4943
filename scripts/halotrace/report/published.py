"""What the two papers found."""

from halotrace.labels import PAPER_LABELS

RMSE = dict(
    zip(PAPER_LABELS, [70, 0.14, 1.93, 0.09, 0.08, 0.06, 0.04, 0.05, 0.15, 0.18, 0.15], strict=True)
)
"""The paper's Table 1."""
TRAINING_STARS, GIANTS, UNFLAGGED, CANDIDATES = 2747, 357_415, 314_010, 3295
PRECISION = 0.69
CREEK = {"apogee": (3548, 10, 4, 8), "gaia_eso": (2307, 6, 2, 5)}
"""The thesis's halo stars, clusters, and clusters recovered in sample at 0.5 and at 0.3."""
