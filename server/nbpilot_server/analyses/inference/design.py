"""A model's terms as columns of numbers. No formula is used, as it would run users' names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server import roles
from nbpilot_server.analyses.inference.sample import MOST_LEVELS, Sample
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell
from nbpilot_server.analyses.wording import listing
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import holds_numbers


@dataclass(frozen=True)
class Design:
    """Needs `sample` to have run. The columns of `X` are named `age` and `race[black]`."""

    sample: Sample
    terms: Sequence[str]
    categorical: Collection[str] = ()
    references: Mapping[str, Any] = field(default_factory=dict)

    def is_category(self, name: str) -> bool:
        column = self.sample.facts.loaded.columns[name]
        is_number = holds_numbers(column) or column.dtype.startswith("bool")
        return name in self.categorical or name in self.references or not is_number

    def reference(self, name: str) -> Any:
        """The level that was asked for, or else one that means "none", or else the first."""
        if not (levels := list(self.sample.levels(name))):
            raise Unanswerable(
                f"{name!r} has {self.sample.distinct(name):,} values, and a category may have "
                f"{MOST_LEVELS}. If it names the rows' units, give it as the `cluster`."
            )
        if name not in self.references:
            return levels[0] if (control := roles.control_value(levels)) is None else control
        if self.references[name] not in levels:
            raise Unanswerable(f"No row that is used has {self.references[name]!r} in {name!r}.")
        return self.references[name]

    def names(self, term: str) -> list[str]:
        """Its columns in `X`."""
        if not self.is_category(term):
            return [term]
        reference = self.reference(term)
        return [f"{term}[{level}]" for level in self.sample.levels(term) if level != reference]

    def source(self, term: str) -> Source:
        column = f"data[{literal(term)}]"
        if self.is_category(term):
            return Source(f"indicators({column}, reference={literal(self.reference(term))})")
        return Source(column)

    def cell(self, intercept: bool = True) -> list[Action]:
        """Makes `X`, of floats, from `data`."""
        return cell(
            "inference/design",
            any(map(self.is_category, self.terms)) and "indicators",
            intercept and "intercept",
            terms=[self.source(term) for term in self.terms],
        )

    def describe_references(self) -> str:
        """A sentence, or nothing."""
        stated = [
            f"{markdown.code(self.reference(term))} for {markdown.code(term)}"
            for term in filter(self.is_category, self.terms)
        ]
        return f"Levels are set against {listing(stated, 30)}." if stated else ""
