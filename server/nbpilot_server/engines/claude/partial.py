"""Finds the cells of `write_cells` that are whole while its input is still being written."""

from typing import Any

import orjson


class WholeCells:
    def __init__(self) -> None:
        self._scanned = 0
        self._found = 0

    def new_in(self, text: str) -> list[Any]:
        """`text` is the input so far. A brace ends a cell exactly if `]}` after it makes JSON."""
        new: list[Any] = []
        while (brace := text.find("}", self._scanned)) >= 0:
            self._scanned = brace + 1
            try:
                closed = orjson.loads(text[: brace + 1] + "]}")
            except orjson.JSONDecodeError:
                continue
            if isinstance(closed, dict) and next(reversed(closed)) == "cells":
                new += closed["cells"][self._found :]
                self._found = len(closed["cells"])
        return new
