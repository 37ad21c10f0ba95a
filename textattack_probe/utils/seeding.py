"""Randomness that depends on the seed and the content alone."""

import hashlib
import json
import random


def derive_seed(seed: int, *content: object) -> int:
    """A 32-bit seed that is the same in every process, whatever came before."""
    return int.from_bytes(hashlib.sha256(json.dumps([seed, *content]).encode()).digest()[:4])


def seeded(seed: int, *content: object) -> random.Random:
    return random.Random(derive_seed(seed, *content))
