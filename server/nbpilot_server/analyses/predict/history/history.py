"""The decisions of a history, each made once from the spec and from what the kernel has counted."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from nbpilot_protocols import markdown
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.predict import sizing
from nbpilot_server.analyses.predict.history import calendar, inputs, wording
from nbpilot_server.analyses.predict.history.calendar import FEWEST_OF_A_CLASS, Span
from nbpilot_server.analyses.predict.history.inputs import Inputs
from nbpilot_server.analyses.predict.history.layout import Layout, Linked
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import labels

ACTIVITY, TARGET = "all activity", "the outcome"
"""Rows of `spans`."""

_USUAL_WIDTH = 40


class Needed(NamedTuple):
    """A raw table that `snapshot` reads."""

    name: str
    files: list[FileProfile]
    key: str | None
    dated_by: str | None
    columns: list[str]
    is_entities: bool


@dataclass(frozen=True)
class History:
    facts: Facts[Predict]

    @property
    def spec(self) -> Predict:
        return self.facts.spec

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.spec, self.facts.loaded)

    @property
    def key(self) -> str:
        return self.layout.key

    @property
    def clock(self) -> str | None:
        """The column of `snapshots` with each row's day."""
        return wording.free("as_of", self.layout) if self.layout.is_dated else None

    @property
    def label(self) -> str:
        return wording.label_name(self.layout)

    @property
    def plural(self) -> str:
        return self.layout.plural

    @property
    def event(self) -> str:
        if not self.spec.within_days:
            return markdown.code(self.label)
        return wording.event(self.spec, self.as_of or "the last day of the data")

    # The dates

    @cached_property
    def spans(self) -> dict[str, Span]:
        return {name: Span.of(row) for name, row in self.facts.frame("spans").items()}

    @property
    def as_of(self) -> date | None:
        """None until the kernel has found the data's last day, if that is the one."""
        if said := self.spec.as_of or self.spec.complete_until:
            return date.fromisoformat(said)
        if not self.spans:
            return None
        last = self.spans[ACTIVITY].last
        return calendar.month_end(last) if self.is_monthly else last

    @property
    def is_monthly(self) -> bool:
        """Whether the activity is dated by months, each of which stands for all its days."""
        dated = [
            t.owner(t.dated_by).columns[t.dated_by] for t in self.layout.histories if t.dated_by
        ]
        days = [str(day)[8:10] for each in dated for day in (each.min, each.max, *labels(each))]
        return bool(dated) and set(days) == {"01"} and all(each.counts for each in dated)

    @property
    def end(self) -> date:
        if self.spec.complete_until:
            return date.fromisoformat(self.spec.complete_until)
        return calendar.records_end(
            self.spans[ACTIVITY], self.spans[TARGET], *self.facts["outcomes_near_end"]
        )

    @property
    def at_risk(self) -> int:
        """How many are, on the day that was asked about."""
        own = self.layout.entities or self.layout.labelled
        return int(self.facts.kept.get("at_risk_now", own.owner(own.key).columns[own.key].distinct))

    def possible_dates(self) -> list[date]:
        assert self.as_of and self.spec.within_days
        room = sizing.most_rows(self.facts.run.options, _USUAL_WIDTH, 2) // max(1, self.at_risk)
        start, recorded = self.spans[ACTIVITY].first, self.spans[TARGET].first
        most = min(calendar.MOST_DATES, max(2, room))
        return calendar.labelled_dates(
            self.as_of, self.spec.within_days, start, self.end, recorded, most
        )

    @cached_property
    def labelled(self) -> dict[str, tuple[int, int]]:
        """For each day that has labels, how many are a yes and how many a no."""
        rows = {day: list(row.values()) for day, row in self.facts.frame("by_date").items()}
        return {day: (yes, size - yes) for day, (size, yes) in rows.items()}

    @cached_property
    def counts(self) -> dict[str, tuple[int, int]]:
        """Of those days, the ones that are used."""
        side = int(self.spec.outcome == "none")
        return {day: self.labelled[day] for day in calendar.usable(self.labelled, side)}

    @property
    def test_date(self) -> str:
        return next(reversed(self.counts), str(self.as_of or ""))

    @property
    def is_tested_later(self) -> bool:
        return len(self.counts) > 1 or (bool(self.spec.within_days) and not self.counts)

    @property
    def dates(self) -> list[str]:
        return list(dict.fromkeys([*self.counts, *map(str, filter(None, [self.as_of]))]))

    def after(self, day: str, days: int = 1) -> str:
        return (date.fromisoformat(day) + timedelta(days)).isoformat()

    def require_both_outcomes(self) -> None:
        yes, no = self.counts[self.test_date]
        if min(yes, no) < (1 if self.is_tested_later else FEWEST_OF_A_CLASS):
            raise Unanswerable(
                f"Of the {yes + no:,} at risk on {self.test_date}, the latest day whose "
                f"{self.spec.within_days} days the data covers, {yes:,} had the outcome and {no:,} "
                "did not. That is too few to learn from or to test on: try a longer window or "
                "another day, and see that the outcome is recorded for that time."
            )

    # The inputs

    @cached_property
    def own(self) -> Inputs | None:
        """Of the entities' own table."""
        if not self.layout.entities:
            return None
        found = inputs.of_entities(self.layout, self.layout.entities)
        for name in self.facts.kept.get("settled", []):
            (found.plain if name in found.plain else found.dates).remove(name)
            found.left_out[name] = "one of its values settles the outcome, as if filled in later"
        return found

    @cached_property
    def summed(self) -> list[Inputs]:
        """Not a table of cancellations, in which nobody who is at risk has a row."""
        tables = [t for t in self.layout.histories if (t, t.dated_by) not in self.layout.endings]
        found = [inputs.of_history(self.layout, table) for table in tables]
        chosen = self.spec.features
        return [
            each
            for each in found
            if not chosen
            or each.columns
            or any(
                name.startswith(each.table.name) or name == each.table.dated_by for name in chosen
            )
        ]

    @property
    def tables(self) -> list[Needed]:
        layout, needed = self.layout, {raw: list[str]() for raw in self.layout.tables}
        for table in layout.linked:
            columns = self._read_from(table)
            for name in columns:
                needed[table.owner(name)].append(name)
            for each in table.borrowed:
                if set(columns) & set(each.columns):
                    needed[table.raw].append(each.on)
                    needed[each.source].append(each.key)
        dated = {t.raw: t.dated_by for t in layout.linked if t.dated_by in t.raw.columns}
        own = layout.entities and layout.entities.raw
        return [
            Needed(raw.name, [*raw.files], layout.keys.get(raw), dated.get(raw), names, raw is own)
            for raw in needed
            if (names := [*dict.fromkeys(needed[raw])])
        ]

    def _read_from(self, table: Linked) -> list[str]:
        layout, spec = self.layout, self.spec
        columns = [table.key, *filter(None, [table.dated_by])]
        for each in filter(None, [self.own, *self.summed]):
            columns += [*each.columns, *each.waits.values()] * (each.table is table)
        columns += [each.column for each in layout.conditions_on(table, spec.where)]
        if table is layout.labelled and (spec.active_days or spec.outcome in ("first", "again")):
            columns += [layout.target, *(each.column for each in spec.counting)]
        return columns + [name for at, name in filter(None, [layout.left_on]) if at is table]

    @property
    def trust(self) -> list[str]:
        """What could make the figures wrong, beyond what the steps have warned of."""
        return [*filter(None, [self._about_undated(), self._about_other_days()])]

    def _about_undated(self) -> str:
        if not self.layout.is_cut:
            return (
                "Every row of the other tables was used. If some came only after the outcome, the "
                "model will do worse in use than it did here."
            )
        own = self.own.plain if self.own else []
        others = [n for e in self.summed for n in [*e.amounts, *e.kinds] if n not in e.waits]
        undated = list(dict.fromkeys(own + others))
        return (
            f"No date shows when {names(undated, 5)} {'were' if undated[1:] else 'was'} last "
            "changed, so that cannot be checked. A value that was overwritten later, as a current "
            "status is, would make the model look better than it is."
        ) * bool(undated)

    def _about_other_days(self) -> str:
        """Another day's score has as much chance in it as the test's, so their gap has √2 times."""
        metric = self.spec.metric or ""
        if not (self.spec.within_days and self.facts.frame("scores").get(metric, {}).get("95% to")):
            return ""
        row = f"scores.loc[{literal(metric)}]"
        ends = (
            f'{row}["model"] + 2**0.5 * ({row}["95% {end}"] - {row}["model"])'
            for end in ("from", "to")
        )
        top = "float('inf')" if metric == "log_loss" else "1"
        low, high = (value(f"min({top}, max(0, {end}))", ".3f") for end in ends)
        return (
            f"On another day with as many {self.plural}, chance alone could put the "
            f"{METRICS[metric].label} anywhere from {low} to {high} (95% interval)."
        )
