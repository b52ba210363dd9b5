"""Puts the outcomes into numbers, and describes each group."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.compare.outcomes import Outcome
from nbpilot_server.analyses.compare.study import StudyStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check
from nbpilot_server.errors import Unanswerable

_EXTRAS = ("trials", "baseline", "frequency")
_MOST_FIGURES = 300
_MOST_EFFORT = 2e8


class Describe(StudyStep):
    """Leaves `values`, with a column for each outcome, and `group` and `unit` indexed like it."""

    id = "describe"
    title = "Describe each group"
    why = "The right test depends on the groups' sizes, spreads and skew."
    keeps = ("described",)

    def work(self) -> Iterator[Action]:
        study, spec = self.study, self.spec
        self._require_within_limits()
        is_labels = study.first.scale == "labels"
        columns = {name: Source(f"data[{literal(getattr(spec, name))}]") for name in _EXTRAS}
        if spec.against:
            parts = ["stacked", spec.frequency and "stacked_cases"]
            unit = study.unit if study.cluster else Source("range(len(measured))")
        else:
            has_unit = study.cluster or study.pair
            parts = ["grouped", "unit" if has_unit else None, spec.frequency and "cases"]
            parts += [spec.frequency and spec.baseline and "baseline_cases"]
            unit = study.unit
        yield from cell(
            "compare/values",
            *parts,
            spec.trials and "trials",
            spec.baseline and "baseline",
            is_labels and "labels",
            study.averages and "averaged",
            study.is_paired and spec.more_outcomes and "matched",
            values=self._sources,
            dtype=Source("object" if is_labels else "float"),
            name=spec.outcome,
            unit=unit,
            groups=study.groups,
            **columns,
        )
        has_amounts = any(each.scale == "amount" for each in study.outcomes)
        spread = ["std", "median", "skew"] if has_amounts else []
        extras = [has_amounts and study.is_paired and "changes", spec.baseline and "baseline"]
        detailed = ["detailed", "trials" if spec.trials else "rows", *extras]
        yield from cell(
            "compare/describe",
            *(detailed if spec.trials or any(extras) else ["plain"]),
            has_amounts and not spec.trials and "skew",
            statistics=["count", "sum", "mean", *spread, "min", "max"],
        )
        if study.first.order:
            steps = dict(enumerate(study.first.order, 1))
            yield from cell("compare/answers", name=spec.outcome, steps=steps)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        """Each group's mean is taken again from `data`, without `values`."""
        study, spec = self.study, self.spec
        if not (study.sizes or spec.against) or (study.is_paired and spec.more_outcomes):
            return []
        return [self._mean_agrees(each) for each in study.outcomes]

    @property
    def _sources(self) -> dict[str, Source]:
        study, columns = self.study, self.facts.loaded.columns
        if self.spec.against:
            return {name: study.first.source("data", columns[name]) for name in study.groups}
        return {each.name: each.source("data") for each in study.outcomes}

    def _mean_agrees(self, outcome: Outcome) -> str:
        study, spec, name = self.study, self.spec, literal(outcome.name)
        y = f"pd.DataFrame({literal(self._sources)})" if spec.against else outcome.source("data")
        if outcome.scale == "labels":
            y, name = f"{y}.astype(str).eq(values.columns[0])", "values.columns[0]"
        by = "" if spec.against else f".groupby({study.group})"
        if counted := spec.trials or spec.frequency:
            weighed = f".mul(data[{literal(counted)}], axis=0){by}.sum()"
            means = f"(({y}){weighed} / ({y}).notna(){weighed})"
        elif study.averages:
            means = f"{y}.groupby([{study.group}, {study.unit}]).mean().groupby(level=0).mean()"
        else:
            means = f"{y}{by}.mean()"
        what = {"amount": "mean", "rate": "rate", "ordered": "mean step"}.get(
            outcome.scale, "share with the first label"
        )
        return check(
            f'np.allclose(described.loc[{name}, "mean"], {means}[groups].astype(float))',
            f"Each group's {what} of {markdown.code(outcome.name)}, taken again from the rows, is "
            "the same.",
        )

    def _require_within_limits(self) -> None:
        study, groups = self.study, len(self.study.groups)
        if groups * len(study.outcomes) > _MOST_FIGURES:
            raise Unanswerable(
                f"{len(study.outcomes)} outcomes in {groups} groups are too many to compare at "
                f"once: the two multiplied may come to {_MOST_FIGURES}."
            )
        answers = study.first.column.distinct * (study.first.scale == "labels")
        if groups * answers > 2 * _MOST_FIGURES:
            raise Unanswerable(
                f"{answers} labels in {groups} groups make a table of more than "
                f"{2 * _MOST_FIGURES} cells. Give one label as the `positive_class`."
            )
        if self.spec.baseline and study.sample.size * groups**2 > _MOST_EFFORT:
            raise Unanswerable(
                f"{groups} groups in {study.sample.size:,} rows are too many to adjust for a "
                "baseline. Choose some of them with `where`."
            )

    def _conclude(self) -> Iterator[Action]:
        for outcome in self.study.outcomes:
            rows, name = self.study.described(outcome), outcome.name
            if few := [group for group, row in rows.items() if row["count"] < 2]:
                raise Unanswerable(f"{name!r} has fewer than two values in the group {few[0]!r}.")
            if not any(row.get("baseline range", True) for row in rows.values()):
                raise Unanswerable(
                    f"{self.spec.baseline!r} does not vary within the groups, so there is nothing "
                    "to adjust for."
                )
            ends = {row[end] for row in rows.values() for end in ("min", "max")}
            if outcome.trials and (None in ends or max(ends) > 1):
                raise Unanswerable(f"In some rows {name!r} is more than {outcome.trials!r}.")
            if len(ends) == 1 and not (outcome.trials and 0 < max(ends) < 1):
                what = "has no events" if ends == {0} and outcome.scale == "rate" else "is constant"
                raise Unanswerable(
                    f"{name!r} {what} in the rows that can be used, so there is nothing to compare."
                )
        yield from ()
