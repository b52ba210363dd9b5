"""What every analysis provides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic

from nbpilot_server.analyses.facts import Facts, SpecT
from nbpilot_server.analyses.step import Chapter
from nbpilot_server.language.sentence import Sentence
from nbpilot_server.table import Table


@dataclass(frozen=True)
class Analysis(Generic[SpecT]):
    resolve: Callable[[SpecT, Table], SpecT]
    """Checks a spec against the table, or raises `Unanswerable`. Its `where` is done already."""
    describe: Callable[[SpecT], str]
    """In markdown, to follow "The question was read as:", less the spec's `where`."""
    title: Callable[[Facts[SpecT]], str]
    chapters: Callable[[Facts[SpecT]], list[Chapter]]
    """From `Selection` to a `Summary`. The steps' ids may not depend on what is kept."""
    read: Callable[[Sentence], Sequence[SpecT] | None]
    """None if the sentence is of another kind. Raises `Unread` if it is not wholly understood."""
    amend: Callable[[Sentence, SpecT], SpecT | None]
    """Takes up the words that change a spec, but for its filters. None if it is no change."""
    mark: Callable[[Sentence], bool] = lambda sentence: True
    """Marks its own words, before filters take up labels, numbers and dates, and before `read`
    or `amend`. False if they do not ask for this analysis."""
    settled_by: Mapping[str, str] = field(default_factory=dict)
    """For a field of the spec, the first step that uses it, if that is not the first of all."""
    pick: Callable[[SpecT, str, Table], SpecT] = lambda spec, candidate, table: spec
    """The spec once the user has picked the candidate with this id."""
    needs: Sequence[str] = ()
    """The libraries without which it never runs, beside pandas, numpy and matplotlib."""
