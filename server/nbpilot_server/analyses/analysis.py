"""What every analysis provides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic

from nbpilot_server.analyses.facts import Facts, SpecT
from nbpilot_server.analyses.step import Chapter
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
    settled_by: Mapping[str, str] = field(default_factory=dict)
    """For a field of the spec, the first step that uses it, if that is not the first of all."""
    pick: Callable[[SpecT, str, Table], SpecT] = lambda spec, candidate, table: spec
    """The spec once the user has picked the candidate with this id."""
