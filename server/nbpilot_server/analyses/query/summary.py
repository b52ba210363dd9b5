"""A query's answer, and how far it can be trusted."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Report
from nbpilot_protocols.result import Task
from nbpilot_server.analyses import omissions, summary
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.query.caveats import Caveats
from nbpilot_server.analyses.query.expressions import has_zone
from nbpilot_server.analyses.query.layout import Layout
from nbpilot_server.analyses.query.save import Save
from nbpilot_server.analyses.query.sentences import Sentences
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import as_markdown, plain


class Summary(summary.Summary):
    def __init__(self, facts: Facts[Any], layout: Layout) -> None:
        super().__init__(facts)
        self.layout = layout

    def conclusion(self) -> summary.Conclusion:
        facts, layout = self.facts, self.layout
        save, caveats = Save(facts, layout), Caveats(facts, layout)
        answer = Sentences(facts, layout, next(iter(save.tables.values()))).answer()
        warnings = caveats.warnings()
        if layout.selection.reads_whole:  # loading has warned that figures come from a sample
            rows = value("len(whole)")
            warnings.append(f"The query's answer is from all {rows} rows, and not from the sample.")
        report = Report(warnings=list(map(plain, warnings)), tables=save.tables)
        if facts.place.leads:
            report = report.replace(task=Task(kind="question"), rows_used=caveats.rows_used())
        earlier = map(as_markdown, facts.warnings)
        brief = Sentences(facts, layout).answer()
        lead = omissions.first_figure(brief)
        lost = [f"{each}." for each in self.omissions] * (omissions.first_figure(answer) != lead)
        before, _, after = brief.partition(lead)
        rest = " ".join(filter(None, [after.strip(), *lost]))
        paragraphs = [f"{before}{lead} {caveats.interval()}".strip(), rest]
        return summary.Conclusion(
            answer, report, paragraphs, [*earlier, *warnings, *self._remarks()]
        )

    def _remarks(self) -> Iterator[str]:
        layout = self.layout
        if any(measure.show == "growth" for measure in layout.spec.measures):
            yield "Growth is undefined where the earlier figure is missing, zero or negative."
        if layout.follows_time and not layout.fills:
            yield "A period that has no rows is left out, and not counted as zero."
        for name in dict.fromkeys(group.column for group in layout.made_keys.values()):
            if has_zone(layout, name):
                zone = layout.loaded.columns[name].dtype.partition(", ")[2].removesuffix("]")
                yield f"{markdown.code(name)} is grouped by the time in {markdown.text(zone)}."
        if layout.support and self.facts["sizes"]["answer"] > 1:
            yield "No test was made, so small differences between the groups may be chance."
        yield "The rows were not checked for any that are missing, entered twice or mistyped."
