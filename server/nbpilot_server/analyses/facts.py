"""All that a step may decide from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

from nbpilot_protocols.request import Run
from nbpilot_protocols.specs import BaseSpec
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table

SpecT = TypeVar("SpecT", bound=BaseSpec)


@dataclass(frozen=True)
class Place:
    """Where a section stands among the others of its notebook."""

    is_alone: bool = True
    leads: bool = True
    """Whether the run's task, metrics and goals are this section's."""
    suffix: str = ""
    """For the names of its files and tables: `answer`, then `answer_2`."""
    is_beside_model: bool = False
    """Whether the notebook has a predictive model, which `nbpilot predict` then applies."""
    summary_id: str = "summary"
    opens_summary: bool = True
    summary_after: str | None = None


@dataclass(frozen=True)
class Facts(Generic[SpecT]):
    run: Run
    """For its options, goals and findings. What is asked is in `spec` alone."""
    loaded: Table
    """What `df` holds."""
    spec: SpecT
    asked: SpecT
    """The spec before the user's feedback and picks."""
    kept: Mapping[str, Any] = field(default_factory=dict)
    """The kernel variables that this section's steps have named in `keeps`, as JSON."""
    done: Sequence[str] = ()
    """Its steps that have run. One that was not needed, or that the user skipped, has not."""
    place: Place = Place()
    reading: str = ""
    """The spec in markdown, and what the reader had to choose."""
    warnings: Sequence[str] = ()
    """Those reported while loading and in this section, as plain text."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "loaded", self.loaded.with_codes(self.spec.use_codes))

    @cached_property
    def table(self) -> Table:
        """The rows that pass the spec's `where`, once `Selection` has counted them."""
        if "selection" not in self.kept:
            return self.loaded
        return self.loaded.narrowed(self.kept["selection"]["selected"], self.frame("remaining"))

    def __getitem__(self, name: str) -> Any:
        """A kept variable that the step cannot do without."""
        if name not in self.kept:
            raise Unanswerable(
                f"The variable `{name}` is needed, but the step that makes it was skipped or "
                "edited. Go back to that step to go on."
            )
        return self.kept[name]

    def series(self, name: str) -> dict[Any, Any]:
        """A kept Series by its index; empty if its step has not run."""
        kept = self.kept.get(name)
        return dict(zip(_labels(kept), kept["data"], strict=True)) if kept else {}

    def frame(self, name: str) -> dict[Any, dict[str, Any]]:
        """The rows of a kept DataFrame by its index; empty if its step has not run."""
        return {
            label: dict(zip(self.kept[name]["columns"], row, strict=True))
            for label, row in self.series(name).items()
        }


def _labels(kept: Mapping[str, Any]) -> list[Any]:
    return [tuple(label) if isinstance(label, list) else label for label in kept["index"]]
