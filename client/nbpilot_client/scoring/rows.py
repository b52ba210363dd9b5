"""Streams rows through a model, and judges and ranks them as one file."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from tempfile import TemporaryFile
from typing import TextIO

import numpy as np
import pandas as pd

from nbpilot_client.scoring.models import Model
from nbpilot_protocols.formulas import FORMULA

BLOCK_ROWS = 50_000  # A model's encoding of the rows can be many times their size.
JUDGED_ROWS = 20_000


class Scoring:
    def __init__(self, model: Model, inputs: Sequence[str], identifiers: Sequence[str]) -> None:
        """With no `inputs`, the model gets every column."""
        self._model, self._inputs, self._identifiers = model, list(inputs), identifiers
        self.doubts: list[str] = []
        """About all the rows, once they have been scored."""

    def predictions(self, chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        outline = self._model.outline
        # A model that sums up each customer's rows must see them all at once.
        if outline.entity or outline.sums_by:
            return self._scored([pd.concat(chunks, ignore_index=True)])
        scored = self._scored(_blocks(chunks))
        return self._ranked(scored, outline.ranks_by) if outline.ranks_by else scored

    def _scored(self, blocks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        """One block of a sorted file is unlike the training rows, so a sample of all is judged."""
        model, sample, count = self._model, _Sample(), 0
        for block in blocks:
            inputs = self._taken(block)
            found, self.doubts = model.score(inputs)
            if model.outline.checks_rows:
                sample.take(inputs)
            count += 1
            if not model.outline.entity:
                found = self._identifiers_last(found, block)
            yield _with_whole_numbers(found, self._identifiers)
        if count > 1 and model.outline.checks_rows:
            _, self.doubts = model.score(sample.rows)

    def _identifiers_last(self, found: pd.DataFrame, block: pd.DataFrame) -> pd.DataFrame:
        """Scripts read the predictions by position."""
        predicted = found.iloc[:, [*found].index("prediction") :]
        names = dict.fromkeys([*found, *self._identifiers])
        return predicted.join(block.filter([name for name in names if name not in predicted]))

    def _taken(self, block: pd.DataFrame) -> pd.DataFrame:
        outline = self._model.outline
        more = [*self._identifiers, *outline.optional] if outline.checks_rows else []
        return block.filter([*dict.fromkeys(self._inputs + more)]) if self._inputs else block

    def _ranked(self, blocks: Iterable[pd.DataFrame], by: str) -> Iterator[pd.DataFrame]:
        """The blocks wait on disk until every score is known."""
        with TemporaryFile() as spool:
            scores = []
            for block in blocks:
                pickle.dump(block, spool)
                scores.append(block[by].copy())
            decided, start = self._model.ranks(pd.concat(scores, ignore_index=True)), 0
            spool.seek(0)
            for _ in scores:
                block = pickle.load(spool)
                own = decided.iloc[start : start + len(block)].reset_index(drop=True)
                block[list(own)] = own
                reasons = block.filter(regex=r"^reason \d$")
                block[list(reasons)] = reasons.where(own["rank"] <= self._model.outline.explained)
                start += len(block)
                yield block


class _Sample:
    """Every row that it is given has the same chance to stay."""

    def __init__(self) -> None:
        self._kept: list[pd.DataFrame] = []
        self._random = np.random.default_rng(0)

    def take(self, rows: pd.DataFrame) -> None:
        lots = rows.set_axis(pd.Index(self._random.random(len(rows))))
        self._kept = [pd.concat([*self._kept, lots]).sort_index().head(JUDGED_ROWS)]

    @property
    def rows(self) -> pd.DataFrame:
        return self._kept[0].reset_index(drop=True)


def _blocks(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for chunk in chunks:
        for start in range(0, len(chunk), BLOCK_ROWS):
            yield chunk.iloc[start : start + BLOCK_ROWS].reset_index(drop=True)


def _with_whole_numbers(table: pd.DataFrame, identifiers: Sequence[str]) -> pd.DataFrame:
    """One gap makes a column floats, but customer 17 is not 17.0."""
    floats = [name for name in identifiers if name in table and table[name].dtype.kind == "f"]
    return table.assign(**{name: table[name].convert_dtypes() for name in floats})


def write_csv(blocks: Iterable[pd.DataFrame], output: TextIO) -> int:
    """Returns the number of rows. Text such as `=A1` must not become a formula; `-1` is none."""
    rows = 0
    for block in blocks:
        texts = [name for name, column in block.items() if column.dtype.kind in "OT"]
        guarded = {name: block[name].astype("string") for name in texts}
        for name, column in guarded.items():
            block[name] = column.mask(column.str.match(FORMULA, na=False), "'" + column)
        block.to_csv(output, index=False, header=not rows, lineterminator="\n")
        rows += len(block)
    return rows
