"""A model's terms as columns of numbers. No formula is used, as it would run users' names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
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
    """Needs `sample` to have run. The columns of `X` are named `age` and `race[black]`.

    Logs and interactions are named `log(age)`, `age:race[black]` and `age^2`. A date counts days.
    """

    sample: Sample
    terms: Sequence[str]
    categorical: Collection[str] = ()
    references: Mapping[str, Any] = field(default_factory=dict)
    logs: Collection[str] = ()
    interactions: Sequence[Sequence[str]] = ()

    def is_date(self, name: str) -> bool:
        return self.sample.facts.loaded.columns[name].kind == "datetime"

    def is_category(self, name: str) -> bool:
        column = self.sample.facts.loaded.columns[name]
        is_number = holds_numbers(column) or column.dtype.startswith("bool") or self.is_date(name)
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
            return [f"log({term})" if term in self.logs else term]
        reference = self.reference(term)
        return [f"{term}[{level}]" for level in self.sample.levels(term) if level != reference]

    def products(self) -> dict[str, tuple[str, str]]:
        """The two columns of `X` that each interaction multiplies, by its name."""
        pairs = [pair for each in self.interactions for pair in product(*map(self.names, each))]
        return {f"{a}^2" if a == b else f"{a}:{b}": (a, b) for a, b in pairs}

    def source(self, term: str) -> Source:
        column = f"data[{literal(term)}]"
        if self.is_category(term):
            return Source(f"indicators({column}, reference={literal(self.reference(term))})")
        if self.is_date(term):
            return Source(f"({column} - {column}.min()) / pd.Timedelta(days=1)")
        if term in self.logs:
            return Source(f"np.log({column}).rename({literal(self.names(term)[0])})")
        return Source(column)

    def cell(self, intercept: bool = True, constant: str = "Intercept") -> list[Action]:
        """Makes `X`, of floats, from `data`."""
        return cell(
            "inference/design",
            any(map(self.is_category, self.terms)) and "indicators",
            self.interactions and "products",
            intercept and "intercept",
            products=self.products(),
            constant=constant,
            terms=[self.source(term) for term in self.terms],
        )

    def describe_references(self) -> str:
        """A sentence, or nothing."""
        stated = [
            f"{markdown.code(self.reference(term))} for {markdown.code(term)}"
            for term in filter(self.is_category, self.terms)
            if self.names(term)
        ]
        return f"Levels are set against {listing(stated, 30)}." if stated else ""
