"""Kaplan-Meier curves, and what is read off them."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, p_value
from nbpilot_server.analyses.render import literal, render
from nbpilot_server.analyses.step import Work, caption, cell, check, say, value
from nbpilot_server.analyses.survival import tables
from nbpilot_server.analyses.survival.phrases import moment, share, where
from nbpilot_server.analyses.survival.study import EVERYONE, StudyStep
from nbpilot_server.analyses.wording import names

_COLOURS = ["#006BA4", "#E66A00", "#00875F", "#B5488A", "#595959", "#8C6D1F"]
_STYLES = ["-", "--", ":", "-.", (0, (7, 2)), (0, (3, 1, 1, 1, 1, 1))]
"""Colour alone does not tell the curves apart on paper."""
_MOST_BANDS = 3
_MOST_MARKS = 300
_MANY_STEPS = 4000
_SCIPY_CURVE = 'stats.ecdf(stats.CensoredData.right_censored(r["time"], ~r["event"])).sf'


class Curves(StudyStep):
    id = "curves"
    title = "Estimate the curves"
    why = "Kaplan-Meier counts each row for as long as it was watched, which an average cannot."
    keeps = ("medians", "units_worth")
    part = "findings"
    is_essential = True

    def work(self) -> Iterator[Action]:
        study = self.study
        yield from cell(
            "survival/curves",
            "clustered" if study.is_clustered else "independent",
            study.group and "groups",
            influence=render("survival/influence", "clustered"),
            horizon=study.horizon,
            everyone=EVERYONE,
        )
        clustered = f", and allow for {names([study.units.column])}" * study.is_clustered
        yield say(
            "The curves are Kaplan-Meier estimates, which count each row for as long as it was",
            f"watched. Their intervals are Greenwood's, on the log scale{clustered}.",
            part="method",
        )

    def follow_ups(self) -> list[Work]:
        return [lambda: [say(tables.of_medians(self.study))]]

    def acceptance(self) -> list[str]:
        """SciPy's own estimator is the second route."""
        each = f"[({literal(EVERYONE)}, followed)]"
        each += ' + list(followed.groupby("group", observed=True))' * bool(self.study.group)
        median, free = 'medians.loc[n, "median"]', 'medians.loc[n, "event-free"]'
        tests = [
            'np.allclose(s.evaluate(curves[n].index), curves[n]["share"])',
            f"(s.probabilities.min() > 0.5 if np.isnan({median}) else s.evaluate({median}) < "
            f"0.5 + 1e-8 and s.evaluate(np.nextafter({median}, -1)) > 0.5 - 1e-8)",
            f"not abs(s.evaluate(horizon) - {free}) > 1e-8",
        ]
        criteria = [
            check(
                f"all({' and '.join(tests)} for n, r in {each} for s in [{_SCIPY_CURVE}])",
                "Each curve, its median and its event-free share agree with SciPy's estimate.",
            )
        ]
        if not self.study.is_clustered:
            terms = '(c["events"] / c["at risk"] / (c["at risk"] - c["events"])).cumsum()'
            band = f'c["share"] * np.exp(-1.959964 * np.sqrt({terms}))'
            criteria.append(
                check(
                    f'not any((c["low"] - {band}).abs().max() > 1e-6 for c in curves.values())',
                    "The lower edge of each curve's band follows from Greenwood's formula.",
                )
            )
        return criteria


class Chart(StudyStep):
    id = "chart"
    title = "Draw the curves"
    why = "A curve shows when the events come, and the numbers at risk how far to trust its tail."
    part = "findings"

    def work(self) -> Iterator[Action]:
        study, overview = self.study, self.facts["overview"]
        largest = sorted(study.groups, key=lambda name: -study.groups[name]["rows"])
        shown = [name for name in study.groups if name in largest[: len(_COLOURS)]]
        has_bands = len(shown) <= _MOST_BANDS
        has_marks = 0 < study.sample.size - overview["events"] <= _MOST_MARKS
        is_long = overview["event times"] > _MANY_STEPS
        is_high = self.facts.frame("medians")[EVERYONE]["median"] is None
        label = f"{study.unit}s from {study.spec.start}" if study.spec.start else study.time
        label += f" ({study.unit}s)" if study.unit and study.unit not in label.lower() else ""
        yield from cell(
            "survival/chart",
            has_bands and "bands",
            has_marks and not is_long and "marks",
            is_long and "thinned",
            study.group and "legend",
            not is_high and "halved",
            shown=shown,
            colours=_COLOURS[: len(shown)],
            styles=_STYLES[: len(shown)],
            group=study.group,
            corner="lower left" if is_high else "upper right",
            label=label,
        )
        yield caption(
            f"{self._finding(shown)}\n\n",
            "Shading is the 95% interval at each time." * has_bands,
            "A tick is a row that was last seen without the event." * (has_marks and not is_long),
            "Only the largest groups are drawn." * (len(shown) < len(largest)),
            "Where few rows are left at risk, a curve is rough.",
            of="chart",
            part="answer",
        )

    def _finding(self, shown: list[str]) -> str:
        study, medians = self.study, self.facts.frame("medians")
        free = {name: row["event-free"] for name, row in medians.items() if name in shown}
        known = sorted((name for name in free if free[name] is not None), key=free.__getitem__)
        if len(known) < 2:
            curve = f"curves[{literal(EVERYONE)}]"
            left = value(
                f'{curve}["share"].iloc[-1]',
                ".2%" if (medians[EVERYONE]["event-free"] or 0) > 0.99 else ".1%",
            )
            when = moment(study, f"{curve}.index[-1]")
            return f"Of all rows, the share without the event falls to {left} by {when}."
        low, high = known[0], known[-1]
        least, most = share(study, low, None), share(study, high, None)
        verb, between = ("is", ", and") if len(shown) == 2 else ("runs from", " to")
        return (
            f"At {moment(study)}, the share still without the event {verb} {least} "
            f"{where(study, low)}{between} {most} {where(study, high, again=True)}."
        )

    def acceptance(self) -> list[str]:
        return []


class LogRank(StudyStep):
    id = "log_rank"
    title = "Test whether the curves differ"
    why = "The log-rank test sets each group's events against those due if all were alike."
    keeps = ("log_rank",)
    part = "findings"

    def is_needed(self) -> bool:
        """It takes the rows as independent. With units, the regression's test stands for it."""
        first = self.facts["overview"]["first"]
        at_risk = [group for group in self.study.groups.values() if group["last"] >= first]
        return not self.study.is_clustered and len(at_risk) > 1

    def work(self) -> Iterator[Action]:
        yield from cell("survival/log_rank")

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        pearson = '((groups["events"] - expected) ** 2 / expected)[expected > 0].sum()'
        samples = 'stats.CensoredData.right_censored(r["time"], ~r["event"])'
        each = 'for _, r in followed.groupby("group", observed=True)'
        if self.is_planned and len(self.study.groups) == 2:
            second = f"stats.logrank(*({samples} {each})).statistic ** 2"
            said = "The log-rank statistic is the same as SciPy's."
            return [check(f'np.isclose(log_rank["chi2"], {second}, atol=1e-6)', said)]
        said = "The log-rank statistic is no less than its simple approximation, as it must be."
        return [check(f'log_rank["chi2"] > {pearson} - 1e-6', said)]

    def finding(self) -> str:
        return p_value('log_rank["p"]', self.facts["log_rank"]["p"])

    def _conclude(self) -> Iterator[Action]:
        is_clear = self.facts["log_rank"]["p"] < SIGNIFICANT
        yield say(
            f"The log-rank test finds {'a' if is_clear else 'no clear'} difference between the",
            f"curves ({self.finding()}).",
            "It holds nothing else equal." * bool(self.study.spec.adjust),
        )
