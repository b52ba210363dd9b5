"""From the rows to points that can be compared."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Part, Report
from nbpilot_protocols.specs import Segment
from nbpilot_server.analyses import transactions
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.omissions import PARTLY, Need
from nbpilot_server.analyses.render import Source, lines, literal
from nbpilot_server.analyses.segment.inputs import FEWEST_ROWS, Inputs
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import Step, Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import listing, names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import holds_numbers, labels

MOST_SEARCHED = 2000
_MOST_LEVELS = 20


def _needs(inputs: Inputs) -> list[Need]:
    if not (entity := inputs.spec.entity):
        return [Need(inputs.columns, one_will_do=True)]
    summed = [name for name in inputs.roles if name != entity]
    return [Need([entity]), Need(summed, PARTLY)]


class SegmentStep(Step):
    is_essential = True
    part: Part | None = "method"

    def __init__(self, facts: Facts[Segment]) -> None:
        super().__init__(facts)
        self.spec, self.inputs = facts.spec, Inputs(facts.spec, facts.table)
        on_load = Inputs(facts.spec, facts.loaded)
        keys = [name for name, reason in on_load.left_out.items() if reason == "identifier"]
        self.selection = Selection(
            facts, [*keys, *on_load.needed, *on_load.join_keys], needs=_needs(on_load)
        )
        self.rows = self.selection.variable
        self.noun = transactions.plural(self.spec.entity) if self.spec.entity else "rows"
        self.has_categories = bool(self.inputs.categories) and "categories"
        self.has_numbers = bool(self.inputs.numbers) and "numbers"

    @property
    def seen(self) -> dict[str, Any]:
        return dict(self.facts["seen"])

    @property
    def restated(self) -> dict[str, str]:
        """Two categories that say the same count once. Three that agree are evidence."""
        ties = self.facts["ties"] if len(self.inputs.categories) > 1 else []
        pairs = {frozenset(tie): tie for tie in ties}
        partners = Counter(name for pair in pairs for name in pair)
        return dict(tie for tie in pairs.values() if all(partners[name] == 1 for name in tie))

    def acceptance(self) -> list[str]:
        return []


class SumUp(SegmentStep):
    id = "sum_up"
    title = "Sum up each one's rows"
    why = "Segments of transactions would say nothing of the people who make them."
    keeps = ("respelt",)
    part = "data"

    def is_needed(self) -> bool:
        return bool(self.spec.entity)

    def work(self) -> Iterator[Action]:
        spec, sums, order = self.spec, self.inputs.sums, self.inputs.order
        counted = f"table[{literal(order)}].groupby(owner, observed=True).nunique()"
        ways = {
            "frequency": counted if order else "owner.value_counts()",
            "value": f"{self._worth('table')}.groupby(owner, observed=True).sum(min_count=1)",
        }
        columns = {name: ways[role] for role, name in sums.items() if role in ways}
        columns |= {name: self._typical(name) for name in self.inputs.columns}
        yield from cell(
            "segment/customers",
            spec.time and "timed",
            moments=self._time(self.rows),
            time=self._time("table"),
            entity=spec.entity,
            recency=sums.get("recency_days"),
            sums=lines(f"summed[{literal(name)}] = {way}" for name, way in columns.items()),
            rows=self.rows,
        )
        yield say(
            f"The {value(f'len({self.rows})')} rows are those of {value('len(customers)')}",
            f"{self.noun}. {self.meanings}",
        )

    def follow_ups(self) -> list[Work]:
        return [self._doubt]

    def _doubt(self) -> Iterator[Action]:
        if self.facts["respelt"]:
            yield from warn(transactions.respelt(str(self.spec.entity), value("respelt")))

    @property
    def meanings(self) -> str:
        order = self.inputs.order
        counted = f"different values of {markdown.code(order)}" if order else "rows"
        last = value('LAST.strftime("%Y-%m-%d")')
        meanings = {
            "recency_days": f"counts the days from the last row to {last}",
            "frequency": f"counts the {counted}",
            "value": "adds up what they were worth",
        }
        said = listing(f"`{name}` {meanings[role]}" for role, name in self.inputs.sums.items())
        return f"{said}." * bool(said) + (
            " Of other columns, each has the mean of a number and the last label of a category."
        ) * bool(self.inputs.columns)

    def acceptance(self) -> list[str]:
        """The same sums by position, with no `groupby`."""
        spec, sums = self.spec, self.inputs.sums
        owner = f"{self.rows}[{literal(spec.entity)}]"
        place = f"customers.index.get_indexer({owner}) + 1"
        others = {"frequency": f"np.bincount({place})[1:]"}
        if order := self.inputs.order:
            once = f"~{self.rows}.duplicated({literal([spec.entity, order])})"
            once += f" & {self.rows}[{literal(order)}].notna()"
            others["frequency"] = f"np.bincount({place}, {once})[1:]"
        if spec.value:
            others["value"] = f"np.bincount({place}, {self._worth(self.rows)}.fillna(0))[1:]"
        if spec.time:
            days = f"{self._time(self.rows)}.dt.normalize()"
            latest = f"pd.DataFrame(dict(who={owner}, ago=({days}.max() - {days}).dt.days))"
            latest += '.sort_values("ago").drop_duplicates("who").set_index("who")["ago"]'
            others["recency_days"] = f"{latest}.reindex(customers.index).fillna(0)"
        each = f"Each value of {names([spec.entity])} has one row of sums."
        return [check(f"len(customers) == {owner}.nunique()", each)] + [
            check(
                f"np.allclose(customers[{literal(name)}].fillna(0), {others[role]}, "
                "equal_nan=True)",
                f"Each one's {names([name])} matches a second computation.",
            )
            for role, name in sums.items()
        ]

    def _time(self, frame: str) -> Source | None:
        time = self.spec.time
        return transactions.moments(frame, self.facts.loaded.columns[time]) if time else None

    def _worth(self, frame: str) -> str:
        price, quantity = (
            f"{frame}[{literal(name)}].astype(float)"
            for name in (self.spec.value, self.spec.quantity)
        )
        return f"({price} * {quantity})" if self.spec.quantity else price

    def _typical(self, name: str) -> Source:
        values = f"table[{literal(name)}]"
        if self.inputs.kinds[name] == "float":
            return Source(f"{values}.groupby(owner, observed=True).mean()")
        in_order = '.loc[time.sort_values(kind="stable", na_position="first").index]'
        return Source(
            f"{values}{in_order * bool(self.spec.time)}.groupby(owner, observed=True).last()"
        )


class Measure(SegmentStep):
    id = "measure"
    title = "Choose the columns"
    why = "An identifier, a date or free text would part the rows by nothing that describes them."
    keeps = ("seen", "ties")
    part = "data"

    def work(self) -> Iterator[Action]:
        inputs = self.inputs
        if not inputs.kinds:
            reasons = listing(f"{name!r} ({why})" for name, why in inputs.left_out.items())
            raise Unanswerable(f"No column is left to segment by{f': {reasons}' * bool(reasons)}.")
        recoding = [line for name in inputs.columns if (line := self._recoding(name))]
        numbers = Source("dict.fromkeys(NUMBERS, float)")
        both = Source(f'{numbers} | dict.fromkeys(CATEGORIES, "string")')
        yield from cell(
            "segment/measure",
            self.has_categories,
            len(inputs.categories) > 1 and "several_categories",
            bool(recoding) and "recoded",
            numbers=inputs.numbers,
            categories=inputs.categories,
            kinds=both if self.has_categories else numbers,
            recoding=lines(recoding),
            units=Source("customers") if self.spec.entity else self.rows,
            most=MOST_SEARCHED,
        )
        dates = [n for n in inputs.columns if self.facts.loaded.columns[n].kind == "datetime"]
        if inputs.left_out or dates:
            yield say(self.leaving, f"Dates in {names(dates)} count as years." * bool(dates))
        yield Report(excluded_columns=inputs.left_out)

    @property
    def leaving(self) -> str:
        left_out = self.inputs.left_out
        reasons = [
            f"{names(name for name in left_out if left_out[name] == reason)} ({reason})"
            for reason in dict.fromkeys(left_out.values())
        ]
        return f"Left out: {'; '.join(reasons)}." * bool(reasons)

    def follow_ups(self) -> list[Work]:
        return [self._require_rows]

    def acceptance(self) -> list[str]:
        if self.spec.entity:
            return []
        known = f"{self.rows}[{literal(self.inputs.columns)}].replace([np.inf, -np.inf], np.nan)"
        taken = f"len(measured) == {known}.notna().any(axis=1).sum()"
        return [check(taken, "As many rows take part as have a value in any of the columns used.")]

    def _recoding(self, name: str) -> str | None:
        """So that new rows are read alike, whether 1 comes as 1.0 or "North" as "north"."""
        column, values = self.facts.loaded.columns[name], f"table[{literal(name)}]"
        spellings = [str(label) for label in labels(column)]
        if column.kind == "datetime":
            moments = transactions.moments("table", column)
            return f"{values} = 1970 + ({moments} - pd.Timestamp(0)).dt.days / 365.2425"
        if name in self.inputs.numbers:
            return None
        if holds_numbers(column):
            return f'{values} = {values}.map("{{:.15g}}".format, na_action="ignore")'
        if len({label.strip().lower() for label in spellings}) < len(spellings):
            return f'{values} = {values}.astype("string").str.strip().str.lower()'
        return None

    def _require_rows(self) -> list[Action]:
        seen, count = self.seen, self.spec.count
        if seen["measured"] < FEWEST_ROWS:
            raise Unanswerable(
                f"Segments need at least {FEWEST_ROWS} {self.noun} with a value, and there are "
                f"{seen['measured']}."
            )
        if seen["different"] < (count or 2) or seen["measured"] < 2 * (count or 2):
            raise Unanswerable(
                f"There are {seen['measured']:,} {self.noun}, of {seen['different']:,} different "
                f"kinds, which is too few for {count or 2} segments."
            )
        return []


class Encode(SegmentStep):
    id = "encode"
    title = "Put the columns on one scale"
    why = "Otherwise the column with the largest unit or the longest tail would decide."
    keeps = ("width", "skewed")

    @property
    def is_imputed(self) -> bool:
        """The complete rows will do, unless they are few or a group may be missing from them."""
        seen = self.seen
        enough = min(max(seen["sample"] / 2, 200), 0.9 * seen["sample"])
        return bool(seen["complete"] < enough or (seen["lean"] or 0) > 4)

    def work(self) -> Iterator[Action]:
        numbers = self.has_numbers or "only_categories"
        yield from cell("segment/encode", numbers, self.has_categories, most_levels=_MOST_LEVELS)

    def follow_ups(self) -> list[Work]:
        return [self._fill]

    def acceptance(self) -> list[str]:
        if not self.has_numbers:
            return []
        spans = "encoded[NUMBERS].quantile([0.05, 0.95]).diff().iloc[-1].fillna(0)"
        back = 'np.sinh(encoded[name, ""] * scale[name] + centre[name]) * knees[name]'
        return [
            check(
                f"{spans}.round(6).isin([0, 3.3]).all()",
                "The numbers are on one scale: the middle nine tenths of each, unless all the "
                "same, span the same width.",
            ),
            check(
                f"all(np.allclose({back}, sample[name], equal_nan=True) for name in skewed)",
                "Undoing any logarithm gives the original values back.",
            ),
        ]

    def _fill(self) -> Iterator[Action]:
        if not self.facts["width"]:
            raise Unanswerable(
                f"No label of {listing(map(repr, self.inputs.categories))} is common enough to "
                "segment by."
            )
        yield from cell(
            "segment/points", self.has_numbers, "imputed" if self.is_imputed else "complete"
        )
        if skewed := self.has_numbers and self.facts["skewed"]:
            yield say(f"A logarithm takes the skew out of {names(skewed)}.")


def figure(name: str) -> str:
    return value(f"seen[{literal(name)}]")
