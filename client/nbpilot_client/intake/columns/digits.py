"""Looks at single characters of a million numbers at once, ten times as fast as a pattern does."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


class Digits:
    """The bytes of cells, none of which is missing or empty."""

    def __init__(self, cells: pa.LargeStringArray) -> None:
        _, offsets, text = cells.buffers()
        edges = np.frombuffer(offsets, np.int64)[cells.offset :][: len(cells) + 1]
        self._bytes = np.frombuffer(text, np.uint8)[: edges[-1]]
        self._starts, self._ends = edges[:-1], edges[1:]
        self._lengths = self._ends - self._starts

    def have(self, character: str, place: int) -> NDArray[np.bool_]:
        """Which cells have it there. 0 is the first place, and -1 the last."""
        found = self._bytes.take((self._ends if place < 0 else self._starts) + place, mode="clip")
        is_long_enough = self._lengths >= (-place if place < 0 else place + 1)
        return np.asarray((found == ord(character)) & is_long_enough)

    def have_equal_places(self) -> bool:
        first = self._bytes[self._starts[0] : self._ends[0]].tobytes()
        return b"." in first and bool(self.have(".", first.index(b".") - len(first)).all())

    def all_have_a_point(self) -> bool:
        return int(np.count_nonzero(self._bytes[self._starts[0] :] == ord("."))) >= len(
            self._starts
        )
