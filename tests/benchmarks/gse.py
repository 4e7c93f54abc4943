"""The time and the memory of ``find_gse``, for samples up to the size of the paper's catalogue."""

import argparse
import resource
import time

import jax
import pandas as pd

from halotrace.gse import find_gse
from tests.benchmarks.timing import cpu_seconds
from tests.support.galaxies import galaxy, score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stars", type=int, nargs="+", default=[22_338, 89_354, 357_415])
    sizes = parser.parse_args().stars
    # The scene keeps 55% of the stars that it draws.
    stars, truth = galaxy("realistic", 0, count=round(1.85 * max(sizes)))
    rows = {}
    for size in sizes:
        chosen = stars.sample(size, random_state=0).index
        jax.clear_caches()
        start = time.perf_counter()
        found, seconds = cpu_seconds(find_gse, stars.loc[chosen].reset_index(drop=True))
        wall = time.perf_counter() - start
        scores = score(found, truth.loc[chosen].reset_index(drop=True))
        rows[size] = {
            "wall_s": wall,
            "cpu_s": seconds,
            "peak_MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
            **{name: scores[name] for name in ("count", "purity_error", "purity_width")},
        }
    print(f"Mock stars with eight labels; compilation included\n{pd.DataFrame(rows).T.round(3)}")


if __name__ == "__main__":
    main()
