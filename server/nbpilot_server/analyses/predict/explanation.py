"""What the model relies on, where it errs, and whether that survives other choices."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses.predict import learners
from nbpilot_server.analyses.predict.step import ModelStep, in_units
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.spreadsheets import FORMULA, has_formula
from nbpilot_server.analyses.step import Work, caption, cell, check, say, value
from nbpilot_server.analyses.wording import count, listing

SHORTLIST = 40
_SMALLEST_SEGMENT = 15
_LEADERS = 6


class Importance(ModelStep):
    id = "importance"
    title = "Measure what the model relies on"
    why = "A model that leans on the wrong column is not to be trusted, whatever its score."
    keeps = ("importance",)
    part = "findings"

    def work(self) -> Iterator[Action]:
        study, table = self.study, f"importance{self.facts.place.suffix}"
        is_cut = len(study.features) > SHORTLIST
        shortlist = f"strongest.filter(FEATURES).nlargest({SHORTLIST}).index"
        yield from cell(
            "predict/importance",
            has_formula(study.features) and "formulas",
            len(study.gappy) > 1 and "gaps",
            rows=self._rows,
            predict=Source(study.predict),
            tried=Source(shortlist if is_cut else "FEATURES"),
            formula=FORMULA,
            file=f"results/{table}.csv",
            label=f"rise in {study.loss_label} when shuffled (%)",
        )
        yield Report(tables={table: f"results/{table}.csv"})

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return [
            check(
                'np.isfinite(importance["mean"]).all()', "Every column that was tried has a score."
            ),
            check(
                "probed.index.isin(holdout.index).all()",
                "What the model relies on was measured on rows that it never saw.",
            ),
        ]

    @property
    def _rows(self) -> int:
        tried = min(len(self.study.features), SHORTLIST)
        return max(150, min(2000, self.study.sizes.probe_rows // (tried + 1)))

    def _conclude(self) -> Iterator[Action]:
        study = self.study
        rises = [
            value(
                f'importance.loc[{literal(name)}, "mean"]', ".0%" if self._is_large(name) else ".1%"
            )
            + f" for {markdown.code(name)}"
            for name in study.drivers[:3]
        ]
        among = "" if study.drivers_lead else "Of the rises that stand out from the noise, "
        where = f"{self._rows:,} rows of " * (self._rows < study.rows_in("holdout"))
        yield caption(
            f"{among}{'s' if among else 'S'}huffling a column raises the {study.loss_label} by "
            f"{listing(rises)}."
            if rises
            else "Of the columns tried, none stands out from the noise.",
            f"\n\nThis shows how much the model leans on each, in {where}the holdout, with 95%",
            "intervals. Columns that carry the same information share the credit.",
            f"The {SHORTLIST} that were strongest alone were tried."
            * (len(study.features) > SHORTLIST),
            of="chart",
        )

    def _is_large(self, name: str) -> bool:
        return bool(self.facts.frame("importance")[name]["mean"] >= 0.05)


class Segments(ModelStep):
    id = "segments"
    title = "Find where the model errs most"
    why = "A good average can hide a group that is served badly."
    keeps = ("stands_out",)
    part = "findings"

    def is_needed(self) -> bool:
        has_rows = self.study.rows_in("holdout") >= 10 * _SMALLEST_SEGMENT
        return has_rows and bool(_segmenting(self.study))

    def work(self) -> Iterator[Action]:
        study, leaders = self.study, _segmenting(self.study)
        are_first = leaders == list(self.facts.frame("importance"))[:_LEADERS]
        columns = Source(f"importance.index[:{_LEADERS}]") if are_first else leaders
        yield from cell("predict/segments", study.kind, columns=columns, fewest=_SMALLEST_SEGMENT)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return [
            check(
                f'segments["size"].ge({_SMALLEST_SEGMENT}).all()',
                f"No group of fewer than {_SMALLEST_SEGMENT} rows is singled out for its errors.",
            )
        ]

    def _conclude(self) -> Iterator[Action]:
        columns = count(len(_segmenting(self.study)), "leading column")
        among = f"groups of {_SMALLEST_SEGMENT} or more holdout rows by the {columns}"
        if not self.facts["stands_out"]:
            yield say(f"Among {among}, none has a clearly higher {_error_label(self.study)}.")
        else:  # the report has it among the doubts
            caveat = f"As the worst of many {among}, it is likely to be somewhat overstated."
            yield say(weakest_segment(self.study), caveat, part="notebook")


def weakest_segment(study: Study) -> str:
    if not study.facts.kept.get("stands_out"):
        return ""
    worst, overall = (
        in_units(study, mean, is_change=True) if study.is_regression else value(mean, ".0%")
        for mean in ('segments["mean"].iloc[0]', "error.mean()")
    )
    return (
        f"The model is weakest where {value('segments.index[0][0]', 'code')} is "
        f"{value('segments.index[0][1]')}: the {_error_label(study)} there is {worst}, against "
        f"{overall} overall."
    )


def _segmenting(study: Study) -> list[str]:
    ranked = study.facts.frame("importance")
    return [n for n in ranked if study.type_of(n) in ("numbers", "categories")][:_LEADERS]


def _error_label(study: Study) -> str:
    return "mean absolute error" if study.is_regression else "error rate"


class Stability(ModelStep):
    id = "stability"
    title = "Perturb the data and the cleaning"
    why = "A conclusion is only worth reporting if reasonable changes leave it standing."
    keeps = ("stability",)
    part = "method"

    def is_needed(self) -> bool:
        return "importance" in self.facts.done

    def work(self) -> Iterator[Action]:
        study, sizes = self.study, self.study.sizes
        trees = min(100, sizes.rounds // 4)
        quick = f"n_estimators={trees}" if self.facts.run.options.lightgbm else f"max_iter={trees}"
        yield from cell(
            "predict/stability",
            study.kind,
            study.gappy and "gaps",
            "sampled" if study.rows_in("train") > 2.5 * sizes.stability_rows else "whole",
            rows=sizes.stability_rows,
            judged=sizes.stability_rows // 4,
            leaders=min(len(study.features), _LEADERS),
            resamples=Source(f"range({sizes.variants})"),
            encoder=Source(learners.for_trees(study)),
            quick=Source(f"boosted({quick}, learning_rate=0.12)"),
            metric=study.metric,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return [
            check(
                "judged.index.intersection(base.index).empty",
                "Each variant of the data was judged on rows that it did not learn from.",
            ),
            check("len(stability) > 2", "At least three variants of the data were tried."),
        ]

    def _conclude(self) -> Iterator[Action]:
        study, first = self.study, 'stability["most important"]'
        low, high = (
            self.score(f"stability[{literal(study.metric)}].{end}()", study.metric)
            for end in ("min", "max")
        )
        among = f"of the {_LEADERS} leading columns" if len(study.features) > _LEADERS else "column"
        agreement = (
            f", and {value(f'{first}.mode()[0]', 'code')} is the most important {among} in "
            f"{value(f'{first}.value_counts().max()')} of them"
        )
        yield say(
            "Would another sample, or other cleaning, change the conclusions? Across",
            f"{value('len(stability)')} variants of the training rows, a quick model's",
            f"{study.metric_label} on one fold runs from {low} to {high}"
            f"{agreement * (len(study.features) > 1)}.",
        )


def instability(study: Study) -> str:
    firsts = {row["most important"] for row in study.facts.frame("stability").values()}
    doubt = "Which column matters most is not settled: it changes when the rows are resampled."
    return doubt * (len(firsts) > 1 and study.beats_baseline)
