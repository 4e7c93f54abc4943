"""The recipes with nets in one process: a Siamese net, its graph, an autoencoder and OPTICS."""

from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, signature
from typing import Any

from halotrace.creek.autoencoder import train_autoencoder
from halotrace.creek.graph import link_stars, node_features
from halotrace.creek.hierarchy import Hierarchy
from halotrace.creek.optics import run_optics
from halotrace.creek.sample import Sample
from halotrace.creek.siamese import embed, train_siamese
from halotrace.errors import require_choice

Options = Mapping[str, Any]
_STEPS: dict[str, Callable[..., Any]] = {
    "siamese": train_siamese,
    "links": link_stars,
    "autoencoder": train_autoencoder,
    "optics": run_optics,
}


def run_once(
    sample: Sample,
    unseen: Sequence[str] = (),
    *,
    recipe: str = "learned",
    siamese: Options | None = None,
    links: Options | None = None,
    autoencoder: Options | None = None,
    optics: Options | None = None,
    seed: int = 0,
) -> Hierarchy:
    """One training, without the clusters ``unseen``, and one pass of OPTICS."""
    net = train_siamese(sample, sample.names, unseen, recipe=recipe, seed=seed, **(siamese or {}))
    graph = link_stars(embed(net, sample), net["reach"], **(links or {}))
    inputs = node_features(sample, graph, sample.names, recipe)
    latent = train_autoencoder(inputs, graph, seed=seed, **(autoencoder or {}))
    return run_optics(latent, **(optics or {}))


def require_known_options(sections: Mapping[str, Options | None]) -> None:
    """A step's options are its keyword-only arguments, but for those that all steps share."""
    for section, options in sections.items():
        known = [
            name
            for name, argument in signature(_STEPS[section]).parameters.items()
            if argument.kind is Parameter.KEYWORD_ONLY and name not in ("recipe", "seed")
        ]
        for name in options or ():
            require_choice(f"{section} option", name, known)
