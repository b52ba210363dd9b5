"""The outcome, the treatment and the columns that are held equal, as numbers."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.resolve import MOST_ARMS
from nbpilot_server.analyses.effect.study import Part
from nbpilot_server.analyses.inference.figures import Number, places_for
from nbpilot_server.analyses.inference.phrases import at
from nbpilot_server.analyses.presenting import capital, table
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.analyses.step import Work, cell, check, say, warn
from nbpilot_server.analyses.wording import count, names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import holds_numbers

_MOST_TERMS = 500
_MOST_CELLS = 60_000_000
_FEW_EVENTS = 5


class Variables(Part):
    """Leaves `y` and `treated`, and for groups `arms`, which is 0 for the control."""

    id = "variables"
    title = "Set out the outcome and the treatment"
    why = "An effect is a difference from something, so it must be plain what stands against what."
    keeps = ("groups",)
    part = "data"
    is_essential = True

    def work(self) -> Iterator[Action]:
        study = self.study
        self._require_variation()
        if not study.is_dose:
            self._require_groups()
        yield from cell(
            "effect/variables",
            "dose" if study.is_dose else "groups",
            outcome=study.outcome,
            treated=study.terms,
            labels=[] if study.is_dose else list(study.arms),
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def criteria(self) -> list[str]:
        study, spec = self.study, self.spec
        outcome, treatment = (f"data[{literal(name)}]" for name in (spec.outcome, spec.treatment))
        same_outcome = (
            f"y.sum() == {study.sample.levels(spec.outcome).get(spec.positive_class)}"
            if study.is_rate and study.sample.levels(spec.outcome)
            else f"y.eq({study.outcome if study.is_rate else outcome}).all()"
        )
        measured, given = markdown.code(spec.outcome), markdown.code(spec.treatment)
        said = f"The model's outcome is {measured}, row for row."
        if study.is_rate:
            event = f"{measured} is {markdown.code(spec.positive_class)}"
            said = f"The outcome counts as many rows as there are where {event}."
        labelled = "treated.iloc[:, 0]"
        if not study.is_dose:
            labelled = f"arms.map(dict(enumerate({literal(list(study.arms))})))"
        same = f"Each row's treatment in the model is its own value of {given}."
        return [check(same_outcome, said), check(f"{labelled}.eq({treatment}).all()", same)]

    def _require_variation(self) -> None:
        spec, sample = self.spec, self.study.sample
        if sample.distinct(spec.treatment) < 2:
            raise Unanswerable(
                f"{spec.treatment!r} has only one group in the rows that are used, so there is "
                "nothing to compare it with."
            )
        seen = sample.levels(spec.outcome)
        if self.study.is_rate and seen and not seen.get(spec.positive_class):
            raise Unanswerable(
                f"There are no events: {spec.outcome!r} is never {spec.positive_class!r} in the "
                "rows that are used."
            )
        if sample.distinct(spec.outcome) < 2:
            raise Unanswerable(
                f"{spec.outcome!r} never varies in the rows that are used, so nothing can have an "
                "effect on it."
            )

    def _require_groups(self) -> None:
        name = self.spec.treatment
        if (distinct := self.study.sample.distinct(name)) > 2 and self.spec.period:
            raise Unanswerable(
                "Difference-in-differences needs a treated and an untreated group, and "
                f"{name!r} has {distinct:,} values. Select two of them with `where`."
            )
        if distinct > MOST_ARMS:
            raise Unanswerable(
                f"The treatment {name!r} has {distinct:,} groups, and may have {MOST_ARMS}. "
                "Select those to compare with `where`."
            )
        if single := [level for level, rows in self.study.arms.items() if rows < 2]:
            raise Unanswerable(
                f"Only one row has {single[0]!r} in {name!r}, which is too few to give an "
                "interval. Leave it out with `where`."
            )

    def _conclude(self) -> Iterator[Action]:
        study, treatment = self.study, markdown.code(self.spec.treatment)
        if study.is_dose:
            is_few = study.sample.distinct(self.spec.treatment) <= MOST_ARMS
            yield say(
                f"{treatment} is taken as a dose, each unit of which has the same effect.",
                "If its numbers are codes, list it as categorical." * is_few,
            )
            return
        if not self.spec.period:
            yield say(self._groups())
        if study.is_rate:
            groups = self.facts.frame("groups").values()
            rarer = [round(row["rows"] * min(row["mean"], 1 - row["mean"])) for row in groups]
            if min(rarer) < _FEW_EVENTS:
                level = markdown.code(list(study.arms)[rarer.index(min(rarer))])
                yield from warn(
                    f"Where {treatment} is {level}, fewer than five rows have the rarer outcome, "
                    "so the interval is rough."
                )

    def _groups(self) -> str:
        study, groups = self.study, self.facts.frame("groups")
        margin = max(2 * row["sd"] / row["rows"] ** 0.5 for row in groups.values())
        places = places_for(100**study.is_rate * margin)
        rows = [
            [
                markdown.code(level),
                Number(at("groups", arm, "rows"), row["rows"]).shown(0),
                study.level(Number(at("groups", arm, "mean"), row["mean"]), places),
            ]
            for level, (arm, row) in zip(study.arms, groups.items(), strict=True)
        ]
        shown = table([markdown.code(self.spec.treatment), "Rows", capital(study.subject)], rows)
        return f"These are the groups as they are, with nothing held equal.\n\n{shown}"


class Terms(Part):
    """Leaves in `Z` an intercept and the adjusted columns, less those that repeat others."""

    id = "terms"
    title = "Prepare what is held equal"
    why = (
        "A column that the others determine adds nothing, and one that fixes the treatment bars it."
    )
    keeps = ("redundant", "cuts")
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, spec = self.study, self.spec
        self._require_room()
        if spec.adjust:
            yield from study.design.cell(intercept=False)
        yield from cell(
            "effect/terms",
            "adjusted" if spec.adjust else "unadjusted",
            independent=render("effect/independent"),
            checked=Source("Z" if spec.period else "pd.concat([Z, treated], axis=1)"),
        )
        if self._cuts:
            yield from cell("effect/cuts", cuts=self._cuts)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    @property
    def _names(self) -> list[str]:
        return [name for term in self.spec.adjust for name in self.study.design.names(term)]

    @property
    def _cuts(self) -> dict[str, Source]:
        """For each column that may be the outcome in another form, the test of that."""
        study, tests = self.study, {}
        for name in self.spec.adjust:
            column, is_few = f"data[{literal(name)}]", study.sample.distinct(name) <= MOST_ARMS
            if is_few and not study.is_rate:
                tests[name] = Source(f"is_cut_from(y, {column})")
            elif study.is_rate and not study.design.is_category(name):
                tests[name] = Source(f"is_cut_from({column}, y)")
        return tests

    def _require_room(self) -> None:
        terms, rows = 1 + len(self._names) + len(self.study.terms), self.study.sample.size
        if terms >= rows:
            raise Unanswerable(
                f"The model has {count(terms, 'term')} and only {count(rows, 'row')}, and needs "
                "more rows than terms."
            )
        if terms > _MOST_TERMS or terms * rows > _MOST_CELLS:
            raise Unanswerable(
                f"{terms:,} terms in {rows:,} rows are more than the limit of {_MOST_TERMS} terms "
                f"and {_MOST_CELLS:,} cells. Adjust for columns with fewer levels."
            )

    def _conclude(self) -> Iterator[Action]:
        study, spec, columns = self.study, self.spec, self._names
        if any(place > len(columns) for place in self.facts["redundant"]):
            raise Unanswerable(
                f"{spec.treatment!r} is wholly determined by {', '.join(map(repr, spec.adjust))}: "
                "no two rows are alike in that and differ in the treatment, so their effects "
                "cannot be told apart. Adjust for less, and give a unit as the `cluster`."
            )
        if spec.adjust and not study.covariates:
            yield from warn(f"Nothing is adjusted for, as {names(spec.adjust)} never varies here.")
            return
        if dropped := [columns[place - 1] for place in self.facts["redundant"]]:
            yield say(
                f"Left out, as constant or determined by the other columns: {names(dropped)}. "
                "That changes no estimate."
            )
        if cut := [name for name in self._cuts if self.facts["cuts"][name]]:
            yield from warn(
                f"{names(cut)} and {markdown.code(spec.outcome)} seem to be one thing: either is "
                "the other cut into ranges. Holding that equal hides the effect, so do not "
                "adjust for it unless it was fixed before the treatment."
            )
        coded = [
            name
            for name in study.covariates
            if holds_numbers(column := self.facts.loaded.columns[name])
            and not study.design.is_category(name)
            and (column.min, column.max) in ((0, column.distinct - 1), (1, column.distinct))
            and 2 < column.distinct <= MOST_ARMS
        ]
        if coded:
            yield say(
                f"Taken as amounts: {names(coded)}. List as categorical any whose numbers are "
                "codes."
            )
