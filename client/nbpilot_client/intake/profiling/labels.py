"""Keeps the profiles of a run small, since every request carries them."""

from bisect import bisect_right

from nbpilot_protocols.profile import ColumnProfile, FileProfile

MAX_CHARACTERS = 150_000
_QUOTES_AND_COMMA = 3


def with_labels_capped(files: list[FileProfile]) -> list[FileProfile]:
    """Each column keeps as many of its commonest labels as any other, so short lists stay whole."""
    samples = [file.sample for file in files if file.sample]
    lists = [c.labels for file in files for c in file.columns]
    lists += [c.labels for sample in samples for c in sample.columns]

    def size(depth: int) -> int:
        return sum(len(label) + _QUOTES_AND_COMMA for labels in lists for label in labels[:depth])

    depth = bisect_right(range(1, max(map(len, lists)) + 1), MAX_CHARACTERS, key=size)

    def capped(columns: list[ColumnProfile]) -> list[ColumnProfile]:
        return [column.replace(labels=column.labels[:depth]) for column in columns]

    return [
        file.replace(
            columns=capped(file.columns),
            sample=file.sample and file.sample.replace(columns=capped(file.sample.columns)),
        )
        for file in files
    ]
