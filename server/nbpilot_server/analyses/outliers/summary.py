"""What the search found."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_server import roles
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.omissions import LEFT_OUT
from nbpilot_server.analyses.outliers import columns
from nbpilot_server.analyses.outliers.context import AlsoInTime
from nbpilot_server.analyses.outliers.resolve import in_time
from nbpilot_server.analyses.outliers.search import FEWEST_VALUES, UNJUDGED, Search
from nbpilot_server.analyses.outliers.timing import Periods
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.summary import Conclusion, Summary
from nbpilot_server.analyses.wording import as_markdown, bullets, listing, names

_FEW = 30
_MOST_TOLD = 2


class OutlierSummary(Summary):
    def __init__(self, search: Search, periods: Periods, save: Save) -> None:
        super().__init__(search.facts)
        self.search, self.spec, self.periods, self.save = search, search.spec, periods, save

    def conclusion(self) -> Conclusion:
        flagged = sum(self.facts["verdicts"].values())
        opening = f"{self._count(flagged)} {self._verdicts(flagged)}".strip()
        also, unjudged = list(self._also_judged()), " ".join(filter(None, self._unjudged()))
        doubts = list(self._doubts(flagged))
        used = 'span["rows"]' if self.spec.interval else 'standing["judged"]'
        target = self.spec.columns[0] if len(self.spec.columns) == 1 else None
        report = self.report(target, used, self.save.paths, warnings=doubts)
        examples = [self._example(number) for number in range(len(self.facts["examples"]))]
        lead = "The most unusual:" if flagged > 1 else "The reason:" * flagged
        return Conclusion(
            answer=" ".join(filter(None, [opening, lead, *examples[:1], *also, unjudged])),
            report=report.replace(excluded_columns=self._left_out),
            paragraphs=[opening, lead, bullets(examples[:_MOST_TOLD]), unjudged],
            trust=[*doubts, *map(as_markdown, self.facts.warnings), *self._basis(flagged), *also],
            advice=list(self._advice(flagged)),
        )

    def _count(self, flagged: int) -> str:
        scope = conditions.scope(self.spec.where)
        of = f"of the {_standing('judged')} {self.search.noun}s"
        if self.spec.interval and self.spec.series:
            scope += f", counting each {names(self.spec.series)} apart"
        if not flagged:
            return f"**None** {of} is unusual{scope}."
        return (
            f"**{value('len(outliers)')}** {of} {'is' if flagged == 1 else 'are'} unusual{scope}."
        )

    def _verdicts(self, flagged: int) -> str:
        verdicts = self.facts["verdicts"]
        if self.spec.interval or not verdicts:
            return ""
        if list(verdicts) == ["may be real"]:
            subject = "It shows no" if verdicts["may be real"] == 1 else "None shows a"
            return f"{subject} sign of a slip, such as a code or a misplaced decimal point."
        phrases = {
            "likely slip": ("is likely a slip", "are likely slips"),
            "possible slip": ("may be a slip", "may be slips"),
            "may be real": ("shows no sign of one", "show no sign of one"),
        }
        parts = listing(
            f"{value(f'verdicts[{literal(name)}]')} {forms[verdicts[name] > 1]}"
            for name, forms in phrases.items()
            if name in verdicts
        )
        one, many = phrases[next(iter(verdicts))]
        if len(verdicts) == 1:
            return f"It {one}." if flagged == 1 else f"They {many}."
        return f"Of these, {parts}."

    def _also_judged(self) -> Iterator[str]:
        if time_series := self.search.time_series:
            how = "also" if AlsoInTime.id in self.facts.done else "not"
            yield f"Rows were {how} judged {in_time(time_series)}."
        for category in dict.fromkeys(self._set_by.values()):
            chosen = [name for name, own in self._set_by.items() if own == category]
            yield (
                f"Rows were also judged within each {names([category])}, which sets the level of "
                f"{names(chosen, 5)}."
            )

    @property
    def _set_by(self) -> dict[str, str]:
        return dict(self.facts.kept.get("set_by") or {})

    def _unjudged(self) -> Iterator[str]:
        standing = self.facts["standing"]
        if self.spec.interval:
            yield self.periods.cut_short()
            if self.facts["span"]["undated"] > self.told_of(LEFT_OUT):
                undated = value('span["undated"]')
                yield f"Rows left out for want of a date: {undated}."
        if empty := self.facts["screened"]["too few"]:
            yield f"There are too few values of {names(empty, 5)} to judge."
        told = 0 if self.spec.interval else self.told_of(LEFT_OUT, UNJUDGED)
        if standing["not judged"] and standing["not judged"] != told:
            causes = ["no value", *["no time"] * bool(self.spec.time and not self.spec.interval)]
            causes += [f"a group of fewer than {FEWEST_VALUES}"] * bool(self.spec.series)
            yield (
                f"{self.search.noun.capitalize()}s that could not be judged, as they have "
                f"{', or '.join(causes)}: {_standing('not judged')}."
            )

    def _example(self, number: int) -> str:
        place, size = self.facts["examples"][number]
        unused, profiles = self.search.unused, self.facts.table.columns

        def at(name: str) -> str:
            return f"outliers[{literal(name)}].iloc[{place}]"

        notes = []
        if not self.spec.interval:
            complete = [name for name in self.search.identifiers if not profiles[name].missing]
            for name in complete[:1]:
                notes.append(f"{markdown.text(name)} {value(f'str({at(name)})', 'code')}")
            notes.append(f"row {value(at(unused('row')), 'd')}")
        if size > 1:
            notes.append(f"and {value(f'examples[{number}][1] - 1')} more with that code")
        return value(at(unused("reason"))) + f" (See {', '.join(notes)}.)" * bool(notes)

    @property
    def _takes_all(self) -> bool:
        return self.spec.columns == columns.measurements(self.spec, self.facts.loaded)

    @property
    def _left_out(self) -> dict[str, str]:
        """Those that hold numbers or name rows, unless the user chose the columns."""
        if not self._takes_all:
            return {}
        return {
            n: why for n, why in self.search.left_out.items() if why and why != columns.NO_NUMBER
        }

    def _basis(self, flagged: int) -> Iterator[str]:
        if self.spec.interval:
            yield self.periods.basis()
        if flagged:
            yield "Unusual does not mean wrong, and a wrong value that looks ordinary is not found."
        else:
            yield "This does not show that all values are right: a wrong one can look ordinary."
        if respelt := self.search.spellings:
            yield f"Labels of {names(respelt)} that differ only in letter case are merged."
        if heaped := self.facts["screened"]["heaped"]:
            yield (
                f"A value that fills much of a column counts as ordinary, and the rest is judged "
                f"without it: {names(heaped, 5)}."
            )
        if self._set_by:
            yield f"Groups of under {columns.FEWEST_PEERS} values are judged only with all rows."
        if self.spec.time:
            yield "A lasting shift in level is followed and not flagged. So is a long outage."
        kinds = {
            columns.IDENTIFIER: "identifiers",
            columns.CODE: "codes",
            columns.FEW_VALUES: "having at most two values",
        }
        parts = [
            f"as {words}, {names(chosen, 5)}"
            for why, words in kinds.items()
            if (chosen := [name for name, own in self._left_out.items() if own == why])
        ]
        if parts:
            yield f"Left out: {'; '.join(parts)}."
        labels = [n for n, why in self.search.left_out.items() if why == columns.NO_NUMBER]
        if labels and self._takes_all:
            yield f"Only numbers are judged, so not {names(labels, 5)}."

    def _doubts(self, flagged: int) -> Iterator[str]:
        standing = self.facts["standing"]
        if standing["judged"] < _FEW:
            yield f"So few {self.search.noun}s show little of what is usual."
        if self.spec.time and self.facts["clock"]["longest series"] < 8:
            yield "There are too few times for a trend, so values are judged against the median."
        if standing.get("last is low"):
            yield "A value at the very last time is flagged as low. Check that its period was over."
        if self._shares_times and self._groups:
            yield (
                "Rows of the same time are judged as one series. If each "
                f"{names(self._groups[:1])} is a series of its own, much can hide in their spread."
            )
        if flagged - self.facts["kinds"].get("code", 0) > max(10, 0.03 * standing["judged"]):
            yield f"So many flagged {self.search.noun}s may be a group of their own, and no errors."

    def _advice(self, flagged: int) -> Iterator[str]:
        spec, [path] = self.spec, self.save.paths.values()
        if flagged:
            numbered = "" if spec.interval else ", numbered from 0"
            yield (
                f"Check the flagged {self.search.noun}s against their source; nothing was changed "
                f"or removed. {markdown.code(path)} has them all{numbered}."
            )
        used = list(dict.fromkeys([*self.search.time_series, *self._set_by.values()]))
        if used:
            yield f"To judge without regard to {names(used[:1])}, run it again and `exclude` that."
        if groups := [name for name in self._groups if name not in used]:
            yield f"To judge within each {names(groups[:1])}, run it again with that as `series`."
        clocks = [name for name in roles.clocks(self.facts.table) if name not in spec.exclude]
        if clocks and not (spec.time or spec.time_series):
            yield f"To judge against the trend and season, make {names(clocks[:1])} the `time`."
        if self._shares_times and self.search.has_dates:
            yield "To judge the totals of days, weeks or months, run it again with an `interval`."

    @property
    def _groups(self) -> list[str]:
        """The columns that could be `series`, if the spec has none."""
        table = self.facts.table
        return [
            name
            for name in table.named("category")
            if name in self.search.left_out
            and not self.spec.series
            and 1 < table.columns[name].distinct <= table.rows / 10
        ]

    @property
    def _shares_times(self) -> bool:
        clock = self.facts.kept.get("clock")
        return bool(clock and clock["rows"] > 1.5 * clock["points"])


def _standing(key: str) -> str:
    return value(f"standing[{literal(key)}]")
