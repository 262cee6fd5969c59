"""Every random draw derives from the study's seed and a stable name, never from call order."""

from hashlib import sha256

import numpy as np


def derive_seed(seed: int, *names: str | int) -> int:
    """A 32-bit seed, as scikit-learn's `random_state` takes."""
    text = "\0".join(map(str, (seed, *names)))
    return int.from_bytes(sha256(text.encode()).digest()[:4])


def derive_rng(seed: int, *names: str | int) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, *names))
