"""What the cohorts show."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_server.analyses import conditions, transactions
from nbpilot_server.analyses.cohorts.activity import Activity, figure
from nbpilot_server.analyses.cohorts.steps import Curve, of_era
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.summary import Conclusion, Summary
from nbpilot_server.analyses.wording import as_markdown, listing, names

_FEW = 30


class CohortSummary(Summary):
    def __init__(self, activity: Activity, curve: Curve, save: Save) -> None:
        super().__init__(activity.facts)
        self.activity, self.curve, self.save = activity, curve, save
        self.spec, self.unit, self.members = activity.spec, activity.unit, activity.members

    def conclusion(self) -> Conclusion:
        lead, rest = self._retention(), " ".join(filter(None, [self._value(), *self._omissions()]))
        doubts = list(self._doubts())
        return Conclusion(
            answer=f"{lead} {rest}".strip(),
            report=self.report(self.spec.value, 'seen["used"]', self.save.paths, warnings=doubts),
            paragraphs=[lead, rest, self.curve.change if self.curve.has_changed else ""],
            trust=[*doubts, *map(as_markdown, self.facts.warnings), *self._basis()],
            advice=[self._other_start()],
        )

    def _retention(self) -> str:
        unit, scope = self.unit, conditions.scope(self.spec.where)
        reached = [period for period in self.curve.milestones if period]
        if not reached:
            return (
                f"Retention cannot be told yet{scope}: the data runs from {figure('from')} to "
                f"{figure('to')}, and covers no cohort's next {unit} to its end."
            )
        (first, *later), share = reached, self.curve.share
        later = later[len(later) > 3 :]
        own = (
            f"that of their {markdown.code(self.spec.start)}" if self.spec.start else "their first"
        )
        when = f"in the {unit} after {own}" if first == 1 else f"{first} {unit}s after {own}"
        shares = listing(f"{share(each)} in {unit} {each}" for each in later)
        return (
            f"{share(first)} of {self.members} were active {when} (95% interval "
            f"{share(first, 'low')} to {share(first, 'high')}){scope}."
            + f" The share is {shares}."
            * bool(later)
        )

    def _value(self) -> str:
        periods = list(self.curve.milestones)
        if not self.spec.value or periods[:1] != [0]:
            return ""
        worth, last = self.curve.worth, periods[-1]
        return (
            f"On average each brought {worth(0)} of {markdown.code(self.spec.value)} in "
            f"{self.unit} 0"
            + f", and {worth(last)} in all by the end of {self.unit} {last}" * bool(last)
            + "."
        )

    def _omissions(self) -> Iterator[str]:
        seen = self.activity.seen
        if seen.get("no start") or seen.get("too early"):
            yield f"Of {figure('rows')} rows, {figure('used')} could be used."
        if seen["periods with rows"] < seen["periods"]:
            yield (
                f"Only {figure('periods with rows')} of the {figure('periods')} {self.unit}s have "
                "any row, and in the others nobody counts as active."
            )

    def _basis(self) -> Iterator[str]:
        unit, milestones = self.unit, self.curve.milestones
        reached = [period for period in milestones if period]
        sizes = listing(
            f"{self.curve.size(period)} for {unit} {period}"
            for period in dict.fromkeys(reached[:1] + reached[-1:])
        )
        if reached:
            yield (
                f"An average counts only those for whom that {unit} is over: {sizes}. So later "
                f"{unit}s speak of the older cohorts alone."
            )
            yield f"To be active is to have a row in that {unit}: one who skips it may yet return."
        if self.spec.start:
            yield "A cohort holds only those who are in the table. Any with no row are not counted."

    def _doubts(self) -> Iterator[str]:
        seen, eras = self.activity.seen, self.facts.frame("eras") if self.curve.has_eras else {}
        if seen.get("began before the data"):
            yield (
                f"{figure('began before the data')} of the {self.members} began before the first "
                f"{self.unit} with any activity. Their {self.unit}s until then are in no average, "
                "and if those who had left by then are not in the table, retention is overstated."
            )
        elif not self.spec.start and seen["cohorts"] == 1 and seen["periods"] > 1:
            yield (
                f"All the {self.members} are there from the first {self.unit}, so there is one "
                f"cohort, and that {self.unit} may be only where the data begins."
            )
        elif not self.spec.start and seen["cohorts"] > 1 and self._first_stands_out():
            yield (
                "The first cohort is unlike the rest, as it would be if it held those who began "
                "before the data does. The next few may hold some too."
                + (
                    f" It has {of_era('first', 'size', ',d')} members, of whom "
                    f"{of_era('first', 'retention')} were active in {self.unit} 1; without it, "
                    f"that share is {of_era('all but the first', 'retention')}."
                )
                * bool(eras)
            )
        if 0 < self.curve.milestones.get(1, {}).get("size", 0) < _FEW:
            yield f"With so few {self.members}, each of them moves a share by several points."

    def _first_stands_out(self) -> bool:
        if not self.curve.has_eras:
            return bool(self.activity.seen["share of the first cohort"] > 0.75)
        eras = self.facts.frame("eras")
        first, rest = eras["first"], eras["all but the first"]
        return bool(
            first["low"] > rest["high"] or first["size"] > 2 * rest["size"] / rest["cohorts"]
        )

    def _other_start(self) -> str:
        dates = self.facts.loaded.named("datetime")
        found = [n for n in dates if transactions.is_beginning(n) and n != self.spec.time]
        if self.spec.start or not found:
            return ""
        return f"To form the cohorts by {names(found[:1])} instead, give it as `start`."
