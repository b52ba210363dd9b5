"""The plan for a problem with no target."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.result import Task
from nbpilot_server.engines.builtin import loading
from nbpilot_server.engines.builtin.recipe import Chapter, Facts, Recipe, cell, value


def chapters(facts: Facts) -> list[Chapter]:
    return [
        Chapter("data", "The data", loading.recipes(facts)),
        Chapter("overview", "Overview", [OVERVIEW]),
    ]


def _overview(facts: Facts) -> Iterator[Action]:
    yield from cell("exploration/overview")
    answer = f"The table has {value('len(df)')} rows and {value('len(overview)')} columns."
    yield Report(answer=answer, task=Task(kind="exploration"))


OVERVIEW = Recipe(
    "overview",
    "Describe each column",
    "See what each column holds.",
    [_overview],
    ["overview.index.equals(df.columns)"],
)
