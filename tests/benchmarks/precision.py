"""The best precision that an RVS spectrum allows for each element, as a table for the manual.

It is a matched filter's error with every other label known, for the mock's lines and RVS noise.
"""

import numpy as np
import pandas as pd

from halotrace.cannon.calibrated.compression import noise_covariance
from tests.support.survey import mock_lines

ELEMENTS = ["Ca", "Si", "Ti", "Ni", "Zr", "Ce", "Nd"]
CORRELATION = np.array([1, 0.79, 0.39, 0.12])
STEP = 0.02


def main():
    lines = mock_lines()
    ratios = dict.fromkeys((f"{name}Fe" for name in [*ELEMENTS, "N", "S", "Cr"]), 0.0)
    print("| [Fe/H] | S/N |", " | ".join(ELEMENTS), "|")
    print("|---" * (len(ELEMENTS) + 2) + "|")
    for fe_h in (0, -1, -2):
        # A giant of log g 1.8, on the mock's giant branch.
        star = pd.DataFrame({"Teff": [4340 - 340 * fe_h], "logg": 1.8, "FeH": fe_h})
        star = star.assign(vsini=5.0, vmic=1.5, **ratios)
        base = lines.synthesise(star)
        slopes = np.vstack(
            [(lines.synthesise(star.assign(**{f"{e}Fe": STEP})) - base) / STEP for e in ELEMENTS]
        )
        # The error of a matched filter, at a S/N of 1.
        errors = np.sqrt(np.diag(noise_covariance(slopes, CORRELATION))) / (slopes**2).sum(axis=1)
        for snr in (20, 50, 150):
            cells = [f"{error / snr:.2g}" if error / snr < 1 else "none" for error in errors]
            print(f"| {fe_h} | {snr} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
