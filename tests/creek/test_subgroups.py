import pandas as pd
import pytest

from halotrace.creek.subgroups import binned_trends, compare_stars, find_pair
from tests.support.creek import NESTED


def test_subgroups_differ_where_they_were_made_to(rng):
    first, second = (
        pd.DataFrame(
            rng.normal(0, 0.1, (200, 5)), columns=["E", "Lz", "FeH", "MgFe", "NiFe"]
        ).assign(part=n)
        for n in range(2)
    )
    second["MgFe"] += 0.1
    tests = compare_stars(first, second, ["FeH"]).set_index("quantity")
    assert tests.index[tests["p_value"] < 1e-4].tolist() == ["MgFe"]
    assert tests.index[tests["used_in_clustering"]].tolist() == ["E", "Lz", "FeH"]
    trends = binned_trends(pd.concat([first, second]), "FeH").query(
        "label == 'MgFe' and stars > 50"
    )
    assert trends["mean"].to_numpy() == pytest.approx(0.1 * trends["part"], abs=0.04)


def test_an_abundance_that_follows_the_metallicity_does_not_split_one_population(rng):
    halo = pd.DataFrame(rng.normal(0, 0.3, (2000, 3)), columns=["E", "Lz", "FeH"])
    halo["AlFe"] = halo["FeH"] / 2 + halo["FeH"] ** 2 + rng.normal(0, 0.05, len(halo))
    poor, rich = halo[halo["FeH"] < -0.2], halo[halo["FeH"] > 0.2]
    tests = compare_stars(poor, rich, ["FeH"], halo).set_index("quantity")
    assert tests["median_second"]["AlFe"] - tests["median_first"]["AlFe"] > 0.2
    assert tests["p_value"]["AlFe"] > 0.01


def test_the_two_deep_dips_of_gse_are_its_two_parts():
    stars = pd.DataFrame({"stream": [None] * 3 + ["GES"] * 6 + [None] * 3})
    assert find_pair(stars, NESTED, None) == (0, 1)
