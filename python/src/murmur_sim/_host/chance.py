"""An episode's randomness: derived from its seed and item, and kept apart from other episodes'."""

from __future__ import annotations

import hashlib
import json
import random
import weakref
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

# A host gives other threads generators of their own, and these must be the episodes'.
_get_state, _set_state = random.getstate, random.setstate


class Chance:
    _state: tuple[Any, ...]
    _bits: np.random.BitGenerator

    def __init__(self, seed: int, item: str | None) -> None:
        self._origin = [seed, item]
        self._branch: Sequence[str] = ()
        self._own: weakref.WeakKeyDictionary[random.Random, Sequence[object]] = (
            weakref.WeakKeyDictionary()
        )
        self._seed_globals()

    def draw(self, *labels: object) -> int:
        """Return 256 bits that depend on the seed, the item, the fork's branch and the labels."""
        text = json.dumps([self._origin, self._branch, labels])
        return int.from_bytes(hashlib.sha256(text.encode()).digest(), "big")

    def generator(self, labels: Sequence[object]) -> random.Random:
        generator = random.Random(self.draw("own", labels))
        self._own[generator] = labels
        return generator

    def enter_branch(self, branch: Sequence[str]) -> None:
        """Start every generator anew, if this is the round in which a fork's branches part."""
        if list(branch) == list(self._branch):
            return

        self._branch = branch
        self._seed_globals()
        for generator, labels in self._own.items():
            generator.seed(self.draw("own", labels))

    @contextmanager
    def in_globals(self) -> Generator[None]:
        """Let `random` and `numpy.random` draw for this episode."""
        outer, outer_bits = _get_state(), get_bit_generator()
        _set_state(self._state)
        set_bit_generator(self._bits)
        try:
            yield
        finally:
            self._state, self._bits = _get_state(), get_bit_generator()
            _set_state(outer)
            set_bit_generator(outer_bits)

    def _seed_globals(self) -> None:
        self._state = random.Random(self.draw("random")).getstate()
        self._bits = np.random.MT19937(self.draw("numpy"))
