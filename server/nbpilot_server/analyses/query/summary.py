"""Gathers what the summary says of a query's answer, and how far it can be trusted."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.markdown import code
from nbpilot_protocols.result import Task
from nbpilot_protocols.specs import Measure
from nbpilot_server.analyses import summary
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.query import expressions
from nbpilot_server.analyses.query.figures import is_proportion, number_format
from nbpilot_server.analyses.query.layout import Layout, inputs_of
from nbpilot_server.analyses.query.quoting import name_column, quoted_rows
from nbpilot_server.analyses.query.sentences import FEW, MOST_NAMED, MOST_OUTER, Sentences
from nbpilot_server.analyses.query.steps import QueryStep, Save, one_or_all, passing
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, value
from nbpilot_server.analyses.wording import count, plain

FEW_ROWS = 10


class Quote(QueryStep):
    id = "quote"
    title = "Pick out what to report"
    why = "A long answer is summed up by its ends, which have to be found among all its rows."
    keeps = ("quoted",)

    def work(self) -> Iterator[Action]:
        layout, spec, name = self.layout, self.spec, literal(self.layout.ranked_by)
        most = MOST_NAMED * (MOST_OUTER if layout.within else 1)
        tables, ranks = {"first": f"listed.head({most})"}, bool(layout.inner)
        columns = [*layout.columns, *filter(None, [layout.support])]
        if not layout.figures:
            columns = [*layout.within, *filter(None, [name_column(layout), spec.sort])]
        if ranks:
            tables["highest"] = f"known.nlargest({FEW + 1}, {name})"
            tables["lowest"] = f"known.nsmallest({FEW + 1}, {name})"
        if layout.is_timeline and not layout.series:
            tables |= {"earliest": "known.head(1)", "latest": "known.tail(1)"}
        has_unlabelled = ranks and len(layout.needed_to_rank) > 1
        if has_unlabelled:
            end = "nsmallest" if spec.order == "ascending" else "nlargest"
            tables["unlabelled"] = f"unlabelled.dropna(subset={name}).{end}(1, {name})"
        texts = [each for each in layout.loaded.named("text") if each in columns]
        texts = [each for each in texts if each in layout.keys or not layout.figures]
        yield from cell(
            "query/quoted",
            texts and "shortened",
            ranks and "ranked",
            has_unlabelled and "unlabelled",
            pool=layout.pool,
            columns=list(dict.fromkeys(columns)),
            known=one_or_all(list(dict.fromkeys([*layout.inner, layout.ranked_by]))),
            passing=passing(layout),
            inner=layout.inner,
            texts=texts,
            quoted={key: Source(table) for key, table in tables.items()},
        )

    def acceptance(self) -> list[str]:
        return []


class Caveats(QueryStep):
    id = "caveats"
    title = "Look for what weakens the answer"
    why = "Gaps, a period that has only begun and chance can each make a right figure mislead."
    keeps = ("caveats",)
    is_essential = False

    def is_needed(self) -> bool:
        return bool(self.layout.table.rows and self._entries())

    def work(self) -> Iterator[Action]:
        layout, entries = self.layout, self._entries()
        group = layout.keys.get(layout.time or "")
        first, last = self._cuts if "partly covered" in entries else ("", "")
        is_mean = "interval" in entries and not is_proportion(layout, self.spec.measures[0])
        yield from cell(
            "query/caveats",
            "interval" in entries and "interval",
            is_mean and "mean",
            "partly covered" in entries and "periods",
            values=is_mean and expressions.values_of(layout, self.spec.measures[0]),
            dates=group and expressions.local_time(layout, group.column, layout.selection.source),
            unit={"hour": "min", "day": "h"}.get((group and group.period) or "", "D"),
            time=layout.time,
            first=Source(first),
            last=Source(last),
            caveats={name: Source(entry) for name, entry in entries.items()},
        )

    def acceptance(self) -> list[str]:
        return []

    def _entries(self) -> dict[str, str]:
        layout, rows = self.layout, self.layout.source
        entries = {
            name: f"int({rows}[{literal(columns)}].isna().any(axis=1).sum())"
            if len(columns) > 1
            else f"int({rows}[{literal(columns[0])}].isna().sum())"
            for name, columns in gaps(layout).items()
        }
        for name in divisors(layout):
            entries[f"zero {name}"] = f"int(({expressions.number(layout, name)} == 0).sum())"
        if layout.time and layout.keys[layout.time].period and self._has_dates:
            entries["partly covered"] = "sorted({str(period) for period, is_cut in ends if is_cut})"
        if interval := self._interval:
            entries["interval"] = f"[float(end) for end in {interval}]"
        return entries

    @property
    def _has_dates(self) -> bool:
        return (
            self.layout.table.columns[self.layout.keys[self.layout.time or ""].column].distinct > 0
        )

    @property
    def _cuts(self) -> tuple[str, str]:
        """Whether the first period is covered only in part, and whether the last is."""
        start, stop = self.layout.window(self.layout.keys[self.layout.time or ""].column)
        first = "first.start_time <= moments.min() - spacing"
        last = "last.end_time >= moments.max() + spacing"
        first += f' or first.start_time < pd.Timestamp("{start}")' * bool(start)
        last += f' or last.end_time >= pd.Timestamp("{stop}")' * bool(stop)
        return first, last

    @property
    def _interval(self) -> str:
        """For one plain mean or share."""
        layout, [measure, *others] = self.layout, self.spec.measures or [None]
        if not measure or others or layout.keys or measure.per or measure.weight:
            return ""
        if measure.show == "share" and measure.aggregate == "count":
            part, whole = layout.figures[0].beside
            is_known = quoted_rows(self.facts, layout, "first")[0].values[whole]
            counts = ", ".join(f"answer.at[0, {literal(name)}]" for name in (part, whole))
            return f'stats.binomtest({counts}).proportion_ci(method="wilson")' * bool(is_known)
        if measure.aggregate != "mean" or is_proportion(layout, measure):
            return ""
        return "values.mean() + values.sem() * stats.t.ppf([0.025, 0.975], len(values) - 1)"


class Summary(summary.Summary):
    def __init__(self, facts: Facts[Any], layout: Layout) -> None:
        super().__init__(facts)
        self.layout, self.caveats = layout, facts.kept.get("caveats", {})

    def conclusion(self) -> summary.Conclusion:
        facts, tables = self.facts, Save(self.facts, self.layout).tables
        sentences = Sentences(facts, self.layout, next(iter(tables.values())))
        warnings = [*self._left_out(), *self._partial(), *self._few_rows()]
        report = Report(warnings=[plain(each) for each in warnings], tables=tables)
        if facts.place.leads:
            report = report.replace(task=Task(kind="question"), rows_used=self._rows_used)
        trust = [*warnings, *self._remarks(), *map(markdown.text, facts.warnings)]
        return summary.Conclusion(sentences.answer(), report, trust=trust)

    def acceptance(self) -> list[str]:
        return []

    @property
    def _rows_used(self) -> str:
        """Those that pass the filter, less any that no measure can use."""
        layout, rows = self.layout, self.layout.source
        needs = [_needs(layout, measure) for measure in layout.spec.measures]
        needs = needs or [[layout.spec.sort] if layout.spec.sort and layout.spec.limit else []]
        if not all(needs):
            return f"len({rows})"
        usable = " | ".join(f"{rows}[{literal(each)}].notna().all(axis=1)" for each in needs)
        return f"int(({usable}).sum())"

    def _caveat(self, name: str) -> str:
        noun = "row" if self.caveats[name] == 1 else "rows"
        return f"{value(f'caveats[{literal(name)}]')} {noun}"

    def _left_out(self) -> Iterator[str]:
        layout = self.layout
        needed = "the figures that need it" if layout.figures else "the ranking"
        for name, columns in gaps(layout).items():
            if self.caveats.get(name):
                subject = f"{' or '.join(map(code, columns))} is missing in {self._caveat(name)}"
                if name.startswith("unlabelled"):
                    yield f"{subject}, kept as a group of their own."
                else:
                    yield f"{subject}, left out of {needed}."
        for name in divisors(layout):
            if self.caveats.get(f"zero {name}"):
                rows = self._caveat(f"zero {name}")
                yield f"{code(name)} is zero in {rows}, left out as nothing can be divided by it."

    def _partial(self) -> Iterator[str]:
        if periods := self.caveats.get("partly covered"):
            verb, own = ("is", "its") if len(periods) == 1 else ("are", "their")
            yield (
                f"{value('caveats[' + literal('partly covered') + ']')} {verb} only partly covered "
                f"by the data or the filter, so {own} figures do not compare with a whole period's."
            )

    def _few_rows(self) -> Iterator[str]:
        layout = self.layout
        end = "lowest" if layout.spec.order == "ascending" else "highest"
        for row in quoted_rows(self.facts, layout, end)[:1] if layout.support else []:
            if (rows := row.values[layout.support or ""]) < FEW_ROWS and self.facts["sizes"][
                "all"
            ] > 1:
                name = row.label(list(layout.keys))
                yield f"The {end} figure, that of {name}, rests on only {count(int(rows), 'row')}."

    def _remarks(self) -> Iterator[str]:
        layout, interval = self.layout, self.caveats.get("interval", [None])
        if None not in interval:
            low, high = (
                value(f'caveats["interval"][{end}]', number_format(layout, layout.figures[0], each))
                for end, each in enumerate(interval)
            )
            yield f"If these rows are a random sample of more, the 95% interval is {low} to {high}."
        if any(measure.show == "growth" for measure in layout.spec.measures):
            yield "Growth is undefined where the earlier figure is missing, zero or negative."
        for name in dict.fromkeys(group.column for group in layout.made_keys.values()):
            if expressions.has_zone(layout, name):
                zone = layout.loaded.columns[name].dtype.partition(", ")[2].removesuffix("]")
                yield f"{code(name)} is grouped by the time in {markdown.text(zone)}."
        if layout.selection.reads_whole:
            yield f"The answer is from all {value('len(whole)')} rows, and not from the sample."
        if layout.figures and self.facts.run.options.duckdb:
            yield "The figures were worked out twice, in pandas and in SQL, and agree."


def gaps(layout: Layout) -> dict[str, list[str]]:
    """The sets of columns whose gaps change the answer, by their names in `caveats`."""
    spec = layout.spec
    needs = [[spec.sort]] if spec.sort else []
    for measure in spec.measures:
        needs += [inputs_of(measure) + layout.tested(measure), inputs_of(measure.per or measure)]
    sets = [list(dict.fromkeys(filter(layout.may_miss, each))) for each in needs]
    found = {f"missing {' or '.join(each)}": each for each in sets if each}
    labels = [group.column for group in layout.keys.values() if layout.may_miss(group.column)]
    return found | {f"unlabelled {name}": [name] for name in labels}


def divisors(layout: Layout) -> list[str]:
    operands = [base.statistic.combine for base in layout.bases.values()]
    return list(dict.fromkeys(each.column for each in operands if each and each.op == "/"))


def _needs(layout: Layout, measure: Measure) -> list[str]:
    return (
        []
        if measure.per
        else list(filter(layout.may_miss, inputs_of(measure) + layout.tested(measure)))
    )
