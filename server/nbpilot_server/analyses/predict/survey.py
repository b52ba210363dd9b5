"""Looks at the training rows: which columns may be used, and what they say."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.planning import Candidate
from nbpilot_server.analyses.predict import choices, leaks, sizing
from nbpilot_server.analyses.predict.step import ModelStep, in_units
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, caption, cell, check, say, value, warn
from nbpilot_server.analyses.wording import bullets, listing, names

_MOST_LINES = 20


class Screen(ModelStep):
    id = "screen"
    title = "Screen the columns for identifiers, constants and leaks"
    why = "A model may only use what will be known, and will mean the same, for a new row."
    keeps = ("constant", "notable", "strongest", "formula")
    part = "data"
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, most = self.study, sizing.most_features(self.facts.run.options)
        inputs = [n for n in study.table.columns if n != study.target and n not in study.set_aside]
        texts = [name for name in inputs if study.type_of(name) == "texts"]
        yield from cell(
            "predict/screen",
            texts and "texts",
            self._drawn,
            study.kind,
            "too_many" if len(inputs) > most and not study.spec.features else "all_go_on",
            texts=texts,
            groups=max(3, min(12, study.rows_in("train") // 10), len(study.class_counts) + 1),
            left_out=[Source("TARGET"), *study.set_aside],
            rows=self._rows,
            on=self._on,
            most=most,
        )

    @property
    def _rows(self) -> int:
        return 4000 if len(self.study.table.columns) < 200 else 1000

    @property
    def _drawn(self) -> str:
        if self.study.design.kind == "grouped":
            return "grouped"
        return "sampled" * (self.study.rows_in("train") > self._rows)

    @property
    def _on(self) -> Source:
        return Source("sample" if self._drawn else "train")

    def follow_ups(self) -> list[Work]:
        return [self._seek_formula]

    def acceptance(self) -> list[str]:
        every = "Every column that could be used was screened for giving the target away."
        criteria = [check("len(screen) + len(constant) == len(inputs)", every)]
        if self._drawn:
            only = "The columns were screened on training rows alone."
            criteria.append(check("sample.index.isin(train.index).all()", only))
        return criteria

    def _seek_formula(self) -> Iterator[Action]:
        study = self.study
        if study.is_regression and sum(map(study.is_amount, study.features)) > 1:
            found = list(leaks.weigh(self.facts, study.design, study.rows_in("train")).leaks)
            honest = Source("honest" if found else "strongest")
            yield from cell(
                "predict/formula", found and "leaks", leaks=found, on=self._on, honest=honest
            )


class Exclude(ModelStep):
    id = "exclude"
    title = "Decide which columns to leave out"
    why = "Identifiers, constants and leaks would only mislead the model."
    part = "data"

    def work(self) -> Iterator[Action]:
        study, verdicts = self.study, self.study.verdicts
        suspects = [name for name in verdicts.suspects if name in study.features]
        found = [self._screening(bool(verdicts.leaks or suspects)), self._listing()]
        yield say("\n\n".join(filter(None, found)))
        if study.excluded and self.facts.place.leads:
            yield Report(excluded_columns=study.excluded)
        if verdicts.leaks:
            yield from warn(
                f"Left out as leaking the target: {names(verdicts.leaks)}. To use a column that "
                "is known before the target is, list it under `keep` in the spec."
            )
        for name in suspects[:3]:
            yield from warn(
                f"{markdown.code(name)} is kept, but {markdown.text(verdicts.suspects[name])}. "
                "Confirm that it is known before the target is, or leave it out with `--exclude`."
            )
        if suspects[3:]:
            yield from warn(f"Also kept, and also in doubt: {names(suspects[3:])}.")
        if labels := [name for name in study.labels if name in study.features]:
            yield from warn(
                f"Used as you asked, though taken for an identifier: {names(labels)}. What a model "
                "learns from one seldom holds for new rows."
            )
        if study.too_weak:
            yield from warn(
                f"To fit the time budget, only the {value('len(strongest)')} strongest of "
                f"{value('len(screen)')} columns go on, and any listed under `keep`. They were "
                "chosen on all training rows, so cross-validated scores flatter; the holdout's "
                "do not."
            )

    def acceptance(self) -> list[str]:
        study = self.study
        remarked = {*study.excluded, *study.verdicts.suspects, study.design.column}
        known = [name for name in self.facts.series("strongest") if name in remarked]
        rest = f"strongest.drop({literal(known)})" if known else "strongest"
        sentence = "No column that explains the whole target is used without a remark."
        return [check(f"{rest}.lt(0.999).all()", sentence)]

    def candidates(self) -> list[Candidate]:
        return choices.leak(self.study)

    def _screening(self, has_found: bool) -> str:
        best = next((n for n in self.study.features if n in self.facts.series("strongest")), None)
        if best is None or has_found:
            return (
                "A column that gives the target away makes a model look perfect and fail in use, "
                "so each was scored by how much of the target it explains alone."
            )
        how = ", alone or as part of a sum or product" * ("formula" in self.facts.kept)
        return (
            f"No column in use gives the target away{how}: the strongest, {markdown.code(best)}, "
            f"explains {value(f'strongest[{literal(best)}]', '.0%')} of its variation."
        )

    def _listing(self) -> str:
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.study.excluded.items():
            if name not in self.study.keys_of_history:
                by_reason.setdefault(reason, []).append(name)
        lines = [f"{names(group)} – {markdown.text(why)}" for why, group in by_reason.items()]
        if rest := [name for group in list(by_reason.values())[_MOST_LINES:] for name in group]:
            lines[_MOST_LINES:] = [f"{names(rest)} – for reasons like these"]
        return f"Left out:\n\n{bullets(lines)}" * bool(lines)


class Target(ModelStep):
    id = "target"
    title = "Describe the target"
    why = "Its spread sets the scale of the errors, and its skew how to model it."
    keeps = ("skewness",)
    part = "data"

    def work(self) -> Iterator[Action]:
        study = self.study
        yield from cell(
            "predict/target",
            "positive" if study.least_target > 0 else "signed",
            bins=min(50, study.table.columns[study.target].distinct),
            label=self.axis_label(study.target),
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return [
            check(
                "np.isfinite(actual).all() and actual.index.equals(train.index)",
                "The target is described from the training rows, and all its values are finite.",
            )
        ]

    def _conclude(self) -> Iterator[Action]:
        least, low, median, high, most = (
            in_units(self.study, f"actual.quantile({share})", "~4")
            for share in (0, 0.25, 0.5, 0.75, 1)
        )
        yield caption(
            f"The middle half of the training rows have {self.study.target_name} between {low} and",
            f"{high}.\n\nThe median is {median}, and the range {least} to {most}.",
            self._skew(),
            of="chart",
        )

    def _skew(self) -> str:
        skew, logged = (value(f'skewness["{scale}"]', ".1f") for scale in ("raw", "log"))
        if self.study.is_skewed:
            return (
                f"It is skewed ({skew}, against {logged} for its logarithm), so some models will "
                "learn it on a log scale. All are scored in its own units."
            )
        if abs(self.facts.series("skewness").get("raw") or 0) > 1.5:
            return (
                f"It is skewed ({skew}) in a way that a logarithm cannot mend, so a few rows will "
                "weigh heavily in RMSE; MAE describes the typical row better."
            )
        return ""


class Gaps(ModelStep):
    id = "gaps"
    title = "Look at missing values"
    why = "How much is missing decides what the models must cope with."
    part = "data"

    def is_needed(self) -> bool:
        return any(name in self.facts.series("strongest") for name in self.study.gappy)

    def work(self) -> Iterator[Action]:
        yield from cell("predict/gaps")
        gappy, most = value("gaps.gt(0).sum()"), value("gaps.index[0]", "code")
        yield say(
            f"Of the {value('len(gaps)')} screened columns, {gappy} had gaps in the training rows.",
            f"{most} lacks the most: {value('gaps.iloc[0]', '.1%')}. No row is dropped for that.",
        )

    def acceptance(self) -> list[str]:
        sentence = "Gaps were counted in the training rows as they were loaded."
        return [check("gaps.equals(train[gaps.index].isna().mean())", sentence)]


class Relationships(ModelStep):
    id = "relationships"
    title = "Plot the strongest relationships"
    why = "What the data shows plainly is the yardstick for what the model claims later."
    part = "data"

    def is_needed(self) -> bool:
        return len(self._usable) > 1

    def work(self) -> Iterator[Action]:
        left_out = [name for name in self.facts.series("strongest") if name not in self._usable]
        yield from cell(
            "predict/relationships",
            usable=Source(f"strongest.drop({literal(left_out)})" if left_out else "strongest"),
            label="variation explained alone (%)",
        )
        shares = (
            f"{markdown.code(name)} {value(f'shown[{literal(name)}] / 100', '.0%')}"
            for name in self._usable[:3]
        )
        yield caption(
            f"Taken alone, the strongest columns explain this much of {self.study.target_name}:",
            f"{listing(shares)}.",
            of="chart",
        )

    def acceptance(self) -> list[str]:
        sentence = "Each column's strength is a share between none and all of the variation."
        return [check("shown.between(0, 100).all()", sentence)]

    @property
    def _usable(self) -> list[str]:
        strongest = self.facts.series("strongest")
        return [name for name in self.study.features if name in strongest]
