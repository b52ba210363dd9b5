"""Looks at the training rows: which columns may be used, and what they say."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.planning import Candidate
from nbpilot_server.analyses.predict import choices, leaks, sizing
from nbpilot_server.analyses.predict.layout import bar_height, panels
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, say, section, value, warn
from nbpilot_server.analyses.wording import bullets, names

_MOST_LINES = 20


class Screen(ModelStep):
    id = "screen"
    title = "Screen the columns for identifiers, constants and leaks"
    why = "A model may only use what will be known, and will mean the same, for a new row."
    keeps = ("constant", "notable", "strongest", "formula")
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, most = self.study, sizing.most_features(self.facts.run.options)
        inputs = [n for n in study.table.columns if n != study.target and n not in study.set_aside]
        texts = [name for name in inputs if study.type_of(name) == "texts"]
        rows = 4000 if len(inputs) < 200 else 1000
        drawn = "sampled" if study.rows_in("train") > rows else "whole"
        drawn = "grouped" if study.design.kind == "grouped" else drawn
        yield section("Which columns may be used?")
        yield say(
            "A column that gives the target away makes a model look perfect and fail in use.",
            "Each is scored by how much of the target it explains alone"
            + (
                ", and by whether it is merely a cut of the target." if study.is_regression else "."
            ),
            "" if drawn == "whole" else "The scores are from a sample of the training rows.",
        )
        yield from cell(
            "predict/strength",
            texts and "texts",
            texts=texts,
            groups=max(3, min(12, study.rows_in("train") // 10), len(study.class_counts) + 1),
        )
        yield from cell(
            "predict/screen",
            drawn,
            study.kind,
            len(inputs) > most and not study.spec.features and "too_many",
            left_out=[Source("TARGET"), *study.set_aside],
            rows=rows,
            most=most,
        )

    def follow_ups(self) -> list[Work]:
        return [self._seek_formula]

    def acceptance(self) -> list[str]:
        return [
            "len(screen) + len(constant) == len(inputs)",
            "sample.index.isin(train.index).all()",
        ]

    def _seek_formula(self) -> Iterator[Action]:
        study = self.study
        if study.is_regression and sum(map(study.is_amount, study.features)) > 1:
            found = list(leaks.weigh(self.facts, study.design, study.rows_in("train")).leaks)
            yield say("Columns can also give the target away together, as parts of a total do.")
            yield from cell("predict/formula", "leaks" if found else "no_leaks", leaks=found)


class Exclude(ModelStep):
    id = "exclude"
    title = "Decide which columns to leave out"
    why = "Identifiers, constants and leaks would only mislead the model."

    def work(self) -> Iterator[Action]:
        study, verdicts = self.study, self.study.verdicts
        if study.excluded:
            yield self._listing()
            if self.facts.place.leads:
                yield Report(excluded_columns=study.excluded)
        if verdicts.leaks:
            yield from warn(
                f"Left out as leaking the target: {names(verdicts.leaks)}. To use a column that "
                "is known before the target is, list it under `keep` in the spec."
            )
        suspects = [name for name in verdicts.suspects if name in study.features]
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
        best = next((n for n in study.features if n in self.facts.series("strongest")), None)
        if best is not None and not verdicts.leaks and not suspects:
            yield say(
                f"No column in use gives the target away: the strongest, {markdown.code(best)},",
                f"explains {value(f'strongest[{literal(best)}]', '.0%')} of its variation.",
            )
        if study.too_weak:
            yield from warn(
                f"To fit the time budget, only the {value('len(strongest)')} strongest of "
                f"{value('len(screen)')} columns go on, and any listed under `keep`. They were "
                "chosen on all training rows, so cross-validated scores flatter; the holdout's "
                "do not."
            )

    def acceptance(self) -> list[str]:
        """No column that explains the whole target goes on unremarked."""
        study = self.study
        remarked = {*study.excluded, *study.verdicts.suspects, study.design.column}
        known = [name for name in self.facts.series("strongest") if name in remarked]
        rest = f"strongest.drop({literal(known)})" if known else "strongest"
        return [f"{rest}.lt(0.999).all()"]

    def candidates(self) -> list[Candidate]:
        return choices.leak(self.study)

    def _listing(self) -> Action:
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.study.excluded.items():
            by_reason.setdefault(reason, []).append(name)
        lines = [f"{names(group)} – {markdown.text(why)}" for why, group in by_reason.items()]
        if rest := [name for group in list(by_reason.values())[_MOST_LINES:] for name in group]:
            lines[_MOST_LINES:] = [f"{names(rest)} – for reasons like these"]
        has_identifier = any(why.startswith("identifier") for why in by_reason)
        hint = "\n\nTo use an identifier all the same, list it under `keep` in the spec."
        return say(f"Left out:\n\n{bullets(lines)}{hint * has_identifier}")


class Target(ModelStep):
    id = "target"
    title = "Describe the target"
    why = "Its spread sets the scale of the errors, and its skew how to model it."
    keeps = ("skewness",)

    def work(self) -> Iterator[Action]:
        yield section("The target")
        yield from cell("predict/target")

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return ["np.isfinite(actual).all() and actual.index.equals(train.index)"]

    def _conclude(self) -> Iterator[Action]:
        low, high = (value(f"actual.quantile({share})") for share in (0.25, 0.75))
        yield say(
            f"The middle half of the training rows have {self.study.target_name} between {low} and",
            f"{high}; the median is {value('actual.median()')} and the range",
            f"{value('actual.min()')} to {value('actual.max()')}.",
            self._skew(),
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

    def is_needed(self) -> bool:
        return bool(self.study.gappy)

    def work(self) -> Iterator[Action]:
        gappy = self.study.gappy
        yield section("Missing values")
        yield from cell("predict/gaps", columns=gappy, height=bar_height(min(len(gappy), 12)))
        yield say(
            f"{value('is_missing.any(axis=1).mean()', '.0%')} of the training rows have a gap, in",
            f"{value('gaps.gt(0).sum()')} of the columns in use;",
            f"{value('gaps.index[0]', 'code')} lacks {value('gaps.iloc[0]', '.1%')}.",
            "No row is dropped for that.",
        )

    def acceptance(self) -> list[str]:
        return ["gaps.equals(train[gaps.index].isna().mean())"]


class Relationships(ModelStep):
    id = "relationships"
    title = "Plot the strongest relationships"
    why = "What the data shows plainly is the yardstick for what the model claims later."

    def is_needed(self) -> bool:
        return bool(self.study.plottable(self.study.features))

    def work(self) -> Iterator[Action]:
        study = self.study
        shown = panels(study.plottable(study.features))
        levels = [study.table.columns[n] for n in shown.names if study.type_of(n) == "categories"]
        yield section("The strongest relationships")
        yield from cell("predict/bands")
        yield from cell(
            "predict/relationships",
            study.kind,
            any(column.distinct > 12 for column in levels) and "many_values",
            shown_class=study.shown_class,
            label=f"share of rows with {study.target} = {study.shown_class}",
            **shown.slots,
        )
        measure = f"mean {study.target_name}"
        if not study.is_regression:
            measure = f"share of {markdown.code(study.shown_class)}"
        findings = (
            f"{markdown.code(name)}: from {self._end(name, 'min')}, to {self._end(name, 'max')}"
            for name in shown.names[:3]
        )
        yield say(
            f"The {measure} in the training rows by the strongest columns, one at a time:\n\n"
            + bullets(findings)
        )

    def acceptance(self) -> list[str]:
        criteria = ['all(means["size"].sum() == len(train) for means in by_band.values())']
        for name in panels(self.study.plottable(self.study.features)).names:
            if self.study.type_of(name) == "categories" and self.study.is_text(name):
                key = literal(name)  # no two labels are merged
                criteria.append(f"len(by_band[{key}]) >= train[{key}].nunique()")
        return criteria

    def _end(self, name: str, end: str) -> str:
        means = f'by_band[{literal(name)}]["mean"]'
        band = f"{means}.idx{end}()"
        rows = value(f'by_band[{literal(name)}]["size"].loc[{band}]')
        spec = "" if self.study.is_regression else ".0%"
        return f"{value(f'{means}.{end}()', spec)} where it is {value(band)} (n = {rows})"
