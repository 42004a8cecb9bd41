"""Hashes and random streams that are the same in every process and on every machine."""

import hashlib

import numpy as np


def stable_hash(*keys: str | int) -> int:
    """A 64-bit hash of the keys. The number 3 and the text "3" hash alike, as wildcards need."""
    text = "\0".join(map(str, keys)).encode("utf-8", "surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), "big")


def generator(*keys: str | int) -> np.random.Generator:
    """The random stream that belongs to these keys: the seed, then what it is drawn for."""
    return np.random.default_rng(stable_hash(*keys))


def step_generator(seed: int, step: str, **place: str | int) -> np.random.Generator:
    """The stream of one step of the workflow. `place` says which one, as its wildcards do."""
    return generator(seed, step, *(f"{key}={value}" for key, value in sorted(place.items())))
