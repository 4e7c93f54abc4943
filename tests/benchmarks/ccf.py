"""The mean CCF of four species with its noise realisations, beside redrawing every pixel."""

import numpy as np
from threadpoolctl import threadpool_limits

from halotrace.detection.ccf import fill_gaps, mean_ccf
from halotrace.lines import RVS_WAVELENGTH
from halotrace.mock.stars import draw_stars
from tests.benchmarks.timing import cpu_seconds
from tests.support.detection import redraw_every_pixel, templates
from tests.support.survey import spectra_of


def main():
    spectra = fill_gaps(*spectra_of(draw_stars(2400, seed=7).query("logg < 3.5")[:2000]))
    chosen, options = templates(), {"realisations": 1000, "rng": np.random.default_rng(0)}
    with threadpool_limits(1):
        ours, fast = cpu_seconds(
            lambda: [mean_ccf(t, RVS_WAVELENGTH, *spectra, **options) for t in chosen]
        )
        (_, band), slow = cpu_seconds(redraw_every_pixel, chosen, *spectra, 1000)
    ratio = np.array([table["e_ccf"] for table in ours]) / band
    print(f"2000 mock stars: {fast:.2f} CPU s against {slow:.0f}, {slow / fast:.0f} times")
    print(f"Error bands' ratio: {ratio.min():.2f} to {ratio.max():.2f}, mean {ratio.mean():.3f}")


if __name__ == "__main__":
    main()
