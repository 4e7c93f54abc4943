"""Samples for the recipes with nets, and those nets' scores at their best nodes."""

from halotrace.creek.baselines import run_baselines
from halotrace.creek.nets import run_once
from halotrace.creek.pipeline import with_orbits
from halotrace.creek.recovery import score_methods, summarise
from halotrace.creek.sample import Sample, hold_out, select_halo
from halotrace.creek.tracing import trace_stars
from halotrace.selection.halo import without_small
from tests.support.halo import ABUNDANCES, galaxy


def sample_of(stars, min_speed=None):
    """The sample as the workflow prepares it. Streams of under ten stars are not scored."""
    stars = with_orbits(stars, galaxy())
    stars = select_halo(stars, ABUNDANCES, min_speed=min_speed, require_all_abundances=True).stars
    stars["stream"] = without_small(stars["stream"], 10)
    return Sample(stars, ABUNDANCES, trace_stars(stars, galaxy(), seed=0))


def held_out_scores(sample, seeds, folds=3, **options):
    """Each structure's score for each seed. With no folds, the streams' scores only."""
    nets = [
        [
            (run_once(sample, unseen, seed=seed, **options), unseen)
            for unseen in hold_out(list(sample.members()), folds, seed=seed)
        ]
        for seed in range(seeds)
    ]
    baselines = run_baselines(sample.stars, sample.names)
    scores = score_methods(sample.stars, [], baselines, recipe="nets", nets=nets, trained=True)
    return scores[scores["held_out"]]


def by_method(scores):
    table = summarise(scores).set_index("method")
    print(table.to_string())
    return table
