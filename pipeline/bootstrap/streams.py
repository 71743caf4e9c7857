"""Random streams that depend on names alone, never on the order or the place of the work."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np


@dataclass(frozen=True)
class Stream:
    key: int  # 64 bits
    # How many sets of draws the samples of a stack take in turn. With one set, each sample gets
    # the digits that it would alone.
    sets: int = 1

    @staticmethod
    def named(*names: object) -> Stream:
        return Stream(_key(*names))

    def branch(self, *names: object) -> Stream:
        return Stream(_key(self.key, *names), self.sets)

    def generator(self) -> np.random.Generator:
        return np.random.Generator(np.random.PCG64(self.key))


@lru_cache(typed=True)  # every group asks for the same few
def _key(*names: object) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(names).encode(), digest_size=8).digest(), "little")
