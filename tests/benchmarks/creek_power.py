"""Which injected streams CREEK finds, and how true its probabilities of membership are."""

import argparse

import pandas as pd

from halotrace.creek import find_groups
from tests.support.halo import ABUNDANCES, PROGENITORS, recovered, with_streams

SIZES = (30, 100, 300)
BINS = [0.5, 0.6, 0.7, 0.9, 0.97, 1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    scores = []
    members = []
    for seed in range(parser.parse_args().seeds):
        for size in SIZES:
            streams = [(progenitor, size) for progenitor in PROGENITORS]
            stars = with_streams(streams, seed=1000 * size + seed)
            found = find_groups(stars, ABUNDANCES, min_speed=220, seed=seed)
            scores.append(recovered(found, "stream"))
            for _, own in found.stars[found.stars["group"] > 0].groupby("group"):
                true = own["stream"].isin(own["stream"].mode()[:1])
                members.append(pd.DataFrame({"probability": own["probability"], "true": true}))

    scores = pd.concat(scores)
    scores["found"] = scores["purity"] >= 0.5
    table = scores[scores["found"]].groupby(level=0)[["purity", "completeness"]].median()
    print(scores.groupby(level=0)["found"].agg(["sum", "size"]).join(table).round(2))
    members = pd.concat(members)
    print(members.groupby(pd.cut(members["probability"], BINS))["true"].agg(["size", "mean"]))


if __name__ == "__main__":
    main()
