"""Looks for a reversal of the first outcome's clearest contrast."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.compare.study import Study
from nbpilot_server.analyses.inference.reversal import Reversal
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell

_UNITS = {"rate": ", in percentage points", "ordered": ", in steps"}


class Reverses(Reversal):
    def __init__(self, study: Study) -> None:
        facts, spec, outcome = study.facts, study.spec, study.first
        super().__init__(facts, study.sample.selection.variable, [], "", "", "")
        self.study = study
        own = [row for row in facts.frame("clearest").values() if row["outcome"] == outcome.name]
        # Pairs and random groups are balanced already.
        if not own or study.is_matched or spec.randomised or outcome.scale == "labels":
            return
        level, control = own[0]["group"], own[0]["control"]
        self.strata = study.sample.strata
        self.x = self.side = f"{study.group}.map({literal({level: 1, control: 0})})"
        self.y = "100 * " * (outcome.scale == "rate") + outcome.source("data")
        self.subject = (
            f"The difference in {markdown.code(outcome.name)} ({study.named(level)} less "
            f"{study.named(control)}{_UNITS.get(outcome.scale, '')})"
        )
        self.weights = spec.frequency and f"data[{literal(spec.frequency)}]"
        if spec.trials:
            self.rows, self.x, self.y, self.weights = "attempts", "side", "percent", "tally"

    def work(self) -> Iterator[Action]:
        if (spec := self.study.spec).trials:
            yield from cell(
                "compare/attempts",
                rows=self.study.sample.selection.variable,
                strata=self.strata,
                side=Source(self.side),
                successes=Source(f"data[{literal(spec.outcome)}]"),
                trials=Source(f"data[{literal(spec.trials)}]"),
            )
        yield from super().work()
