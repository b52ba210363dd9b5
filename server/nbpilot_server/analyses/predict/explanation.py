"""What the model relies on, where it errs, and whether that survives other choices."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses.predict.layout import bar_height, score_format
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.spreadsheets import FORMULA, has_formula
from nbpilot_server.analyses.step import Work, cell, say, section, value
from nbpilot_server.analyses.wording import count, listing

SHORTLIST = 40
_SMALLEST_SEGMENT = 15
_LEADERS = 6


class Importance(ModelStep):
    id = "importance"
    title = "Measure what the model relies on"
    why = "A model that leans on the wrong column is not to be trusted, whatever its score."
    keeps = ("importance",)

    def work(self) -> Iterator[Action]:
        study, table = self.study, f"importance{self.facts.place.suffix}"
        probed = min(len(study.features), SHORTLIST)
        is_cut = probed < len(study.features)
        rows = max(150, min(2000, study.sizes.probe_rows // (probed + 1)))
        where = (
            f"{rows:,} rows of the holdout" if rows < study.rows_in("holdout") else "the holdout"
        )
        yield section("Importance")
        yield say(
            f"Shuffling a column in {where} shows how much the model leans on it. Columns that",
            "carry the same information share the credit.",
            f"The {probed} that were strongest alone are tried." if is_cut else "",
        )
        yield from cell(
            "predict/importance",
            is_cut and "shortlist",
            has_formula(study.features) and "formulas",
            rows=rows,
            shortlist=probed,
            tried=Source("shortlist" if is_cut else "FEATURES"),
            formula=FORMULA,
            file=f"results/{table}.csv",
            height=bar_height(min(probed, 12)),
            label=f"% rise in {study.loss_label} when shuffled, with 95% intervals",
        )
        yield Report(tables={table: f"results/{table}.csv"})

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return ['np.isfinite(importance["mean"]).all()', "probed.index.isin(holdout.index).all()"]

    def _conclude(self) -> Iterator[Action]:
        rises = [
            value(f'importance.loc[{literal(name)}, "mean"]', ".0%") + f" for {markdown.code(name)}"
            for name in self.study.drivers[:3]
        ]
        if rises:
            yield say(f"Shuffling raises the {self.study.loss_label} by {listing(rises)}.")
        else:
            yield say("Of the columns tried, none stands out from the noise.")


class Segments(ModelStep):
    id = "segments"
    title = "Find where the model errs most"
    why = "A good average can hide a group that is served badly."
    keeps = ("stands_out",)

    def is_needed(self) -> bool:
        can_band = "relationships" in self.facts.done and bool(_segmenting(self.study))
        return can_band and self.study.rows_in("holdout") >= 10 * _SMALLEST_SEGMENT

    def work(self) -> Iterator[Action]:
        yield section("Errors by segment")
        yield from cell(
            "predict/segments",
            self.study.kind,
            columns=_segmenting(self.study),
            fewest=_SMALLEST_SEGMENT,
            label=_error_label(self.study),
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return [f'segments["size"].ge({_SMALLEST_SEGMENT}).all()']

    def _conclude(self) -> Iterator[Action]:
        caveat = "As the worst of many, it is likely to be somewhat overstated."
        yield say(weakest_segment(self.study), caveat if self.facts["stands_out"] else "")


def weakest_segment(study: Study) -> str:
    columns = count(len(_segmenting(study)), "leading column")
    among = f"Among groups of {_SMALLEST_SEGMENT} or more holdout rows by the {columns}"
    if not study.facts.kept.get("stands_out"):
        return f"{among}, the highest {_error_label(study)} is not clearly above the overall one."
    spec = "" if study.is_regression else ".0%"
    worst = value('segments["mean"].iloc[0]', spec)
    return (
        f"{among}, the model is weakest where {value('segments.index[0][0]', 'code')} is "
        f"{value('segments.index[0][1]')}: the {_error_label(study)} there is {worst}, against "
        f"{value('error.mean()', spec)} overall."
    )


def _segmenting(study: Study) -> list[str]:
    return study.plottable(study.facts.frame("importance"))[:_LEADERS]


def _error_label(study: Study) -> str:
    return "mean absolute error" if study.is_regression else "error rate"


class Stability(ModelStep):
    id = "stability"
    title = "Perturb the data and the cleaning"
    why = "A conclusion is only worth reporting if reasonable changes leave it standing."
    keeps = ("stability",)

    def is_needed(self) -> bool:
        return "importance" in self.facts.done

    def work(self) -> Iterator[Action]:
        study, sizes = self.study, self.study.sizes
        leaders = min(len(study.features), _LEADERS)
        yield say(
            "Would another sample, or another analyst's cleaning, change the conclusions? A quick",
            "version of the boosted trees is refitted on each variant, and judged on one fold of",
            "the training rows.",
        )
        yield from cell(
            "predict/variants",
            study.is_regression and "regression",
            study.typed["numbers"] and "numbers",
            study.gappy and "gaps",
            rows=sizes.stability_rows,
            judged=sizes.stability_rows // 4,
            leaders=leaders,
            resamples=Source(f"range(1, {sizes.variants + 1})"),
        )
        yield from cell(
            "predict/stability",
            "lightgbm" if self.facts.run.options.lightgbm else "sklearn",
            leaders > 2 and "second",
            metric=study.metric,
            rounds=min(100, sizes.rounds // 4),
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return [
            "judged.index.intersection(base.index).empty",
            "len(stability) > 2 and stability.notna().all(axis=None)",
        ]

    def _conclude(self) -> Iterator[Action]:
        firsts = {row["most important"] for row in self.facts.frame("stability").values()}
        yield say(
            stability(self.study),
            "The order of the leading columns is therefore not settled." if len(firsts) > 1 else "",
        )


def stability(study: Study) -> str:
    scores, first = f"stability[{literal(study.metric)}]", 'stability["most important"]'
    spec = score_format(study.metric)
    among = f"of the {_LEADERS} leading columns" if len(study.features) > _LEADERS else "column"
    agreement = (
        f", and {value(f'{first}.mode()[0]', 'code')} is the most important {among} in "
        f"{value(f'{first}.value_counts().max()')} of them"
    )
    return (
        f"Across {value('len(stability)')} resamples and cleaning choices, a quick model's "
        f"{study.metric_label} on one training fold runs from {value(f'{scores}.min()', spec)} to "
        f"{value(f'{scores}.max()', spec)}{agreement if len(study.features) > 1 else ''}."
    )
