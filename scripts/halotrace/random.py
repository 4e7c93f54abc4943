"""Random streams that depend on the seed, the step and the star, and on nothing else."""

import hashlib

import numpy as np


def stream(seed: int, step: str, star: object = "") -> np.random.Generator:
    """The generator of one step or, given its id, of one star in that step."""
    digest = hashlib.blake2b(f"{seed}/{step}/{star}".encode(), digest_size=16).digest()
    return np.random.Generator(np.random.SFC64(int.from_bytes(digest)))
