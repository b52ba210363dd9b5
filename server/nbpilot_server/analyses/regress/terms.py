"""From the data's columns to `y` and an `X` that can be fitted."""

from collections import Counter
from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server import naming
from nbpilot_server.analyses.inference.figures import Number
from nbpilot_server.analyses.inference.sample import MOST_LEVELS
from nbpilot_server.analyses.regress.cases import suspects
from nbpilot_server.analyses.regress.model import INFLATED, MOST_CODES, ModelStep
from nbpilot_server.analyses.regress.resolve import no_variation
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say, warn
from nbpilot_server.analyses.wording import count, listing, names
from nbpilot_server.errors import Unanswerable

MOST_COEFFICIENTS = 200
MOST_CELLS = 50_000_000
_CODE_WORDS = frozenset(naming.stems("code race ethnicity region status"))


class Ranges(ModelStep):
    id = "ranges"
    title = "Look at the columns"
    why = "A model needs an outcome that varies, and more rows than coefficients."
    keeps = ("ranges",)
    is_essential = True

    def work(self) -> Iterator[Action]:
        self._check_variation()
        self._check_size()
        if self.model.numbers:
            yield from cell("regress/ranges", numbers=self.model.numbers)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return []

    def _check_variation(self) -> None:
        spec, sample = self.spec, self.model.sample
        values = list(sample.levels(spec.outcome))
        if sample.distinct(spec.outcome) < 2:
            raise no_variation(spec, values)
        if spec.positive_class is not None and values and spec.positive_class not in values:
            raise Unanswerable(
                f"There are no events: {spec.outcome!r} is {spec.positive_class!r} in none of the "
                "rows that can be used."
            )
        if sample.distinct(self.model.lead) < 2:
            raise Unanswerable(
                f"{self.model.lead!r} has only one value in the rows that can be used, so there is "
                "one group and nothing to set it against."
            )

    def _check_size(self) -> None:
        design, sample = self.model.design, self.model.sample
        widths = {
            term: sample.distinct(term) - 1 if design.is_category(term) else 1
            for term in self.spec.terms
        }
        width = 1 + sum(widths.values())
        width += sum(widths[a] * widths[b] for a, b in self.spec.interactions)
        widest = max(widths, key=widths.__getitem__)
        why = f" {widest!r} alone has {widths[widest] + 1:,} levels." * (widths[widest] > 2)
        if width >= sample.size:
            raise Unanswerable(
                f"There are too many terms for the rows: {width:,} coefficients with the "
                f"intercept, and {count(sample.size, 'row')} with no gap. A regression needs more "
                f"rows than coefficients.{why}"
            )
        if widths[widest] >= MOST_LEVELS:
            design.reference(widest)  # which gives the reason
        if width > MOST_COEFFICIENTS or width * sample.size > MOST_CELLS:
            most = min(MOST_COEFFICIENTS, MOST_CELLS // sample.size)
            raise Unanswerable(
                f"The terms make {width:,} coefficients, and with {sample.size:,} rows the limit "
                f"is {most}.{why}"
            )

    def _conclude(self) -> Iterator[Action]:
        spec, ranges = self.spec, self.facts.frame("ranges")
        for name in filter(None, [*spec.logs, spec.exposure]):
            if ranges[name]["min"] <= 0:
                need = "An exposure" if name == spec.exposure else "A logarithm"
                counts = ", or the `poisson` family for counts" * (name == spec.outcome)
                raise Unanswerable(
                    f"{need} needs numbers above zero, and {name!r} goes down to "
                    f"{ranges[name]['min']:g}. Use only the rows where it is above 0{counts}."
                )
        is_count = spec.family == "poisson" and spec.positive_class is None
        if is_count and ranges[spec.outcome]["min"] < 0:
            raise Unanswerable(
                f"A Poisson regression needs counts, and {spec.outcome!r} has negative numbers. "
                "Use the `linear` family."
            )
        yield from ()


class Terms(ModelStep):
    id = "terms"
    title = "Turn the terms into numbers"
    why = "A category needs a column for each level but one, which the others are set against."
    is_essential = True

    def work(self) -> Iterator[Action]:
        model, spec = self.model, self.spec
        taken = Counter([model.constant, *model.planned])
        if twice := [name for name in taken if taken[name] > 1]:
            raise Unanswerable(f"Two coefficients would be called {twice[0]!r}. Rename a column.")
        yield from cell(
            "regress/outcome", spec.exposure and "exposure", y=self._y, exposure=spec.exposure
        )
        yield from model.design.cell(constant=model.constant)
        if dates := list(filter(model.design.is_date, spec.terms)):
            yield say(f"{names(dates)}: a date is counted in days from the earliest.")
        if references := model.design.describe_references():
            yield say(references, part="notebook")
        if codes := list(filter(self._looks_like_codes, spec.terms)):
            subject = "holds" if len(codes) == 1 else "each hold"
            yield from warn(
                f"{names(codes)} {subject} whole numbers that may be codes, and the model takes "
                "them as amounts, with the same step from each to the next. If they are codes, "
                "name the column as categorical."
            )
        if spec.positive_class is None and model.is_linear and self._looks_like_codes(spec.outcome):
            yield from warn(
                f"The outcome, {markdown.code(spec.outcome)}, may hold codes or ranks, and the "
                "model takes them as amounts. To explain one value against the rest, name it as "
                "the positive class."
            )
        if not spec.frequency and (counts := suspects(spec, self.facts.loaded)):
            yield from warn(
                f"Each row counts once. If {markdown.code(counts[0])} says how many cases a row "
                "stands for, name it as the frequency."
            )

    def acceptance(self) -> list[str]:
        model, spec = self.model, self.spec
        if not model.has("sample"):
            return [
                check("len(X) == len(y) == len(data)", "The model gets every row that is used.")
            ]
        outcome, what = f"data[{literal(spec.outcome)}]", markdown.code(spec.outcome)
        if spec.positive_class is not None:
            outcome, what = (
                f"{outcome}.isin({literal([spec.positive_class])})",
                f"whether {model.event}",
            )
        y, what = ("np.exp(y)", f"the log of {what}") if spec.outcome in spec.logs else ("y", what)
        criteria = {f"np.allclose({y}, {outcome}, atol=0)": f"The model's outcome is {what}."}
        if spec.exposure:
            same = f"np.allclose(np.exp(offset), data[{literal(spec.exposure)}], atol=0)"
            criteria[same] = f"The counts are taken per unit of {markdown.code(spec.exposure)}."
        planned = f"list(X) == {literal([model.constant, *model.planned])}"
        criteria[planned] = (
            "The model's columns are an intercept and the terms that were asked for."
        )
        for term in spec.logs:
            if term != spec.outcome:
                logged = f"X[{literal(model.design.names(term)[0])}]"
                same = f"np.allclose(np.exp({logged}), data[{literal(term)}], atol=0)"
                criteria[same] = f"{markdown.code(term)} enters the model as its log."
        if spec.interactions:
            same = "all(X[n].equals(X[a] * X[b]) for n, (a, b) in products.items())"
            criteria[same] = "Each interaction or square is the product of its two columns."
        return [check(*each) for each in criteria.items()]

    @property
    def _y(self) -> Source:
        column = f"data[{literal(self.spec.outcome)}]"
        if self.spec.positive_class is not None:
            column += f".eq({literal(self.spec.positive_class)})"
        column += ".astype(float)"
        return Source(f"np.log({column})" if self.spec.outcome in self.spec.logs else column)

    def _looks_like_codes(self, term: str) -> bool:
        """A few numbers from 1 up do. From 0 up they do unless they thin out, as counts do."""
        model, column = self.model, self.facts.loaded.columns[term]
        is_meant = term in self.spec.logs or term in model.partners(term)
        if is_meant or not model.is_amount(term) or not column.whole:
            return False
        levels, words = model.sample.levels(term), naming.stems(term)
        if model.sample.distinct(term) < 3:
            return False
        if naming.is_named_as_id(term) or naming.is_named_as_setting(term):
            return True
        if not 3 <= len(levels) <= MOST_CODES:
            return False
        if naming.is_named_as_class(term) or _CODE_WORDS.intersection(words):
            return True
        values, counts = list(levels), list(levels.values())
        is_run = values == list(range(int(values[0]), int(values[0]) + len(values)))
        is_count = values[0] == 0 and counts[-1] * 4 < max(counts)
        return is_run and values[0] in (0, 1) and not is_count and not naming.is_named_as_time(term)


class Aliased(ModelStep):
    id = "aliased"
    title = "Drop the columns that repeat others"
    why = "If other columns add up to one, no data can tell its coefficient from theirs."
    keeps = ("aliased",)
    is_essential = True

    def is_needed(self) -> bool:
        return not self.model.has("sample") or len(self.model.planned) > 1

    def work(self) -> Iterator[Action]:
        yield from cell("regress/aliased")

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        said = "No column that is left in the model follows exactly from the others."
        return [check("np.linalg.eigvalsh(X.iloc[:, 1:].corr()).min() > 1e-15", said)]

    def _conclude(self) -> Iterator[Action]:
        if not (aliased := self.model.aliased):
            yield say("No term follows exactly from the others.", part="notebook")
            return
        reasons = [
            f"{markdown.code(name)} ({f'fixed by {names(parts, 4)}' if parts else 'constant'})"
            for name, parts in aliased.items()
        ]
        shared = " The coefficients that remain carry their share too." * any(aliased.values())
        yield from warn(
            f"Left out as perfectly collinear (aliased): {listing(reasons, 5)}.{shared}"
        )


class Inflation(ModelStep):
    id = "inflation"
    title = "Measure collinearity"
    why = "Terms that move together are hard to tell apart, which widens their intervals."
    keeps = ("vif",)

    def is_needed(self) -> bool:
        return not self.model.has("sample") or len(self.model.columns_of) > 1

    def work(self) -> Iterator[Action]:
        yield from cell("regress/inflation", columns=self.model.columns_of)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return []

    def _conclude(self) -> Iterator[Action]:
        factors = self.facts.series("vif")
        high = sorted((t for t in factors if factors[t] > INFLATED), key=lambda t: -factors[t])
        if not high:
            largest = Number("vif.max()", max(factors.values())).shown(1)
            yield say(
                "The terms can be told apart: their variance inflation is at most",
                f"{largest}, and only above ten is it a concern.",
            )
            return
        sizes = {term: Number(f"vif[{literal(term)}]", factors[term]) for term in high}
        stated = [f"{markdown.code(t)} ({n.shown(0, unlike=[INFLATED])})" for t, n in sizes.items()]
        yield from warn(
            f"Some terms are strongly collinear with the others. The variance inflation (VIF) is "
            f"above ten for {listing(stated, 5)}. Their intervals are valid but wide, and their "
            "coefficients would move if one of them were dropped."
        )
