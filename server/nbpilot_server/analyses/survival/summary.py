"""The answer: in units of time first, then as a hazard ratio."""

from typing import Any

from nbpilot_protocols import markdown
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, p_value
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.summary import Conclusion, Summary
from nbpilot_server.analyses.survival.curves import LogRank
from nbpilot_server.analyses.survival.doubts import Proportional
from nbpilot_server.analyses.survival.follow_up import FollowUp
from nbpilot_server.analyses.survival.study import EVERYONE, Study, at
from nbpilot_server.analyses.wording import listing, names

_MOST_NAMED = 4


class Answer(Summary):
    def __init__(self, study: Study, save: Save) -> None:
        super().__init__(study.facts)
        self.study, self.save, self.proportional = study, save, Proportional(study)
        self.medians, self.ratios = self.facts.frame("medians"), self.facts.frame("ratios")

    def conclusion(self) -> Conclusion:
        study = self.study
        first, rest = self._compared() if study.lead else self._alone()
        if study.spec.where:
            first.insert(0, f"This is for the rows where {conditions.describe(study.spec.where)}.")
        answer, warnings = _joined(first), self._warnings()
        is_censored = self.facts["overview"]["events"] < study.sample.size
        set_aside = study.durations.set_aside()
        trust = [
            f"{study.sample.rests_on()} {FollowUp(study).rests_on()}",
            set_aside * (set_aside != "" and set(self.facts["set_aside"]) == {"later"}),
            *map(markdown.text, self.facts.warnings),
            *warnings,
            self.proportional.finding() if study.lead and not self.proportional.fails else "",
            study.units.rests_on(),
            "Censored rows are taken to have the same prospects as those watched for longer."
            * is_censored,
            f"Unless {markdown.code(study.lead)} was assigned at random, this is a link and need "
            "not be a cause. It must be known from the start of a row's time." * bool(study.lead),
        ]
        report = self.report(
            study.time, "len(followed)", self.save.paths, self._estimates, warnings
        )
        return Conclusion(answer, report, [answer, _joined(rest)], trust)

    def _alone(self) -> tuple[list[str], list[str]]:
        first = [f"The median time to the event is {self._median(EVERYONE)}."]
        if self.medians[EVERYONE]["median"] is not None:
            first.append(f"Of all rows, {self._free(EVERYONE)}.")
        ends = _interval(
            "restricted", EVERYONE, ("mean low", "mean high"), self._restricted(EVERYONE)
        )
        mean = self.study.span(at("restricted", EVERYONE, "mean"))
        return first, [f"Up to then, a row spends {mean} without the event on average{ends}."]

    def _compared(self) -> tuple[list[str], list[str]]:
        study, fails = self.study, self.proportional.fails
        ratios, times = [*self._hazards(), self._verdict()], self._medians()
        overall = f"In all rows together, the median is {self._median(EVERYONE)}."
        gap = self._gap()
        if fails:
            ratios.append(
                f"The ratio is an average, as it changes over time. {self.proportional.periods()}"
            )
        if study.terms[1:]:
            first = [*ratios, f"Unadjusted, the {times}"]
        else:
            first = [f"The {times}", *ratios] if not study.is_banded else [*ratios, f"The {times}"]
        return ([*first, gap], [overall]) if fails else (first, [gap, overall])

    def _medians(self) -> str:
        """A sentence, less its first word."""
        study, groups = self.study, list(self.study.groups)
        if study.is_banded:
            groups = [groups[0], groups[-1]]
        elif len(groups) > _MOST_NAMED:
            groups = [study.reference, *map(study.contrasts.__getitem__, self._named)]
        else:
            groups.sort(key=study.reference.__eq__)
        if all(self.medians[name]["median"] is None for name in groups):
            shares = [f"{self._share(name)} {study.where(name)}" for name in groups]
            return (
                "median time to the event is not reached in any"
                f" of these groups. The share still event-free at {study.moment('horizon')} is "
                f"{listing(shares)}."
            )
        each = [f"{self._median(name)} {study.where(name)}" for name in groups]
        return f"median time to the event is {', '.join(each[:-1])}, and {each[-1]}."

    def _median(self, group: str) -> str:
        row = self.medians[group]
        if row["median"] is None:
            return "not reached" + f" ({self._free(group)})" * (row["event-free"] is not None)
        low, high = (value(at("medians", group, end)) for end in ("low", "high"))
        if row["low"] is None:
            ends = "too few rows for an interval"
        elif row["high"] is None:
            ends = f"95% interval from {low}, upper end not reached"
        else:
            ends = f"95% interval {low} to {high}"
        return f"{self.study.span(at('medians', group, 'median'))} ({ends})"

    def _free(self, group: str) -> str:
        share, _, ends = self._share(group).partition(" (95%")
        said = f"{share} are still event-free at {self.study.moment('horizon')}"
        return said + (f", 95%{ends[:-1]}" if ends else "")

    def _share(self, group: str) -> str:
        row = self.medians[group]
        if row["event-free"] is None:
            return "unknown"
        form = ".2%" if 0.99 < row["event-free"] < 1 else ".1%"
        ends = _interval("medians", group, ("free low", "free high"), row, form)
        return value(at("medians", group, "event-free"), form) + ends

    @property
    def _named(self) -> list[str]:
        """The lead's columns that the prose speaks of: all, or those of the largest groups."""
        study = self.study
        largest = sorted(study.contrasts, key=lambda c: -study.groups[study.contrasts[c]]["rows"])
        return [name for name in study.contrasts if name in largest[: _MOST_NAMED - 1]]

    def _hazards(self) -> list[str]:
        study, lead = self.study, markdown.code(self.study.lead)
        held = f"With {names(study.terms[1:])} held equal, the" if study.terms[1:] else "The"
        if study.is_banded:
            step = value(literal(study.step))
            each = f"{self._ratio(study.lead)} for each {step} more in {lead}"
        else:
            ratios = [
                f"{self._ratio(c)} for {markdown.code(study.contrasts[c])}" for c in self._named
            ]
            each = f"{listing(ratios)}, against {markdown.code(study.reference)}"
        whose = f" of {lead}" * (not study.is_banded)
        said = [f"{held} hazard ratio{whose} is {each}."]
        if len(self._named) < len(study.contrasts):
            said.append("The smaller groups are in the table.")
        return said

    def _ratio(self, column: str) -> str:
        row, power = self.ratios[column], self.study.power
        if row["p"] is None:
            return "not estimable"
        ratio, low, high = (
            value(at("ratios", column, key) + power, _form(row, key, self.study.step))
            for key in ("hazard ratio", "low", "high")
        )
        p = p_value(at("ratios", column, "p"), row["p"])
        if row["error"] is None and row["hazard ratio"] is None:
            return f"infinite (95% interval from {low}, {p})"
        return f"{ratio} (95% interval {low} to {high}, {p})"

    def _verdict(self) -> str:
        study, log_rank = self.study, LogRank(self.study)
        known = [
            self.ratios[name] for name in study.contrasts if self.ratios[name]["p"] is not None
        ]
        is_plain = "log_rank" in self.facts.kept and not study.terms[1:] and not study.is_banded
        if len(study.contrasts) > 1:
            if is_plain:
                differ, test = self.facts["log_rank"]["p"] < SIGNIFICANT, f" ({log_rank.finding()})"
            else:
                differ = any(row["p"] < SIGNIFICANT / len(known) for row in known)
                test = ", allowing for the number of comparisons"
            if differ or known:
                opening = "The" if differ else "There is no evidence that the"
                return f"{opening} groups differ{test}."
        if not known:
            return ""
        test = f" The curves' own test gives {log_rank.finding()}." if is_plain else ""
        if known[0]["p"] >= SIGNIFICANT:
            average = " on average" * self.proportional.fails
            return (
                f"That is no evidence of a difference{average}, but any ratio in the interval "
                f"remains possible.{test}"
            )
        if self.proportional.fails:
            return test.strip()
        pace = "later" if known[0]["high"] is not None and known[0]["high"] <= 1 else "sooner"
        [group] = study.contrasts.values()
        where = f"as {markdown.code(study.lead)} rises" if study.is_banded else study.where(group)
        return f"So the event tends to come {pace} {where}.{test}"

    def _gap(self) -> str:
        """The restricted mean of the first group that is named, against the reference's."""
        study = self.study
        group = study.contrasts[self._named[0]]
        if (gap := (row := self._restricted(group)).get("difference")) is None:
            return ""
        sign, ends = ("", ("low", "high")) if gap >= 0 else ("-", ("high", "low"))
        size = study.span(f"abs({at('restricted', group, 'difference')})")
        return (
            f"Up to {study.moment('horizon')}, the average time without the event is {size} "
            f"{'longer' if gap >= 0 else 'shorter'} {study.where(group)} than where it is "
            f"{markdown.code(study.reference)}{_interval('restricted', group, ends, row, '', sign)}"
            f"{', unadjusted' * bool(study.terms[1:])}."
        )

    def _restricted(self, group: str) -> dict[str, Any]:
        return self.facts.frame("restricted").get(group, {})

    def _warnings(self) -> list[str]:
        study = self.study
        if not study.terms[1:]:
            return []
        return [
            f"Adjusting reverses the hazard ratio of {markdown.code(name)} (Simpson's paradox): "
            f"alone it is {value(at('ratios', name, 'unadjusted') + study.power, '.3g')}. The "
            "curves and medians are not adjusted."
            for name in study.contrasts
            if (row := self.ratios[name])["error"] and row["unadjusted"]
            if (row["unadjusted"] > 1) != (row["coefficient"] > 0) and row["p"] < SIGNIFICANT
        ]

    @property
    def _estimates(self) -> str:
        study = self.study
        labels = [study.time, *(f"{study.lead}[{name}]" for name in study.groups if study.lead)]
        ends = '"low": r["low"], "high": r["high"]'
        medians = (
            f'[{{"name": n, "measure": "median", "value": r["median"], {ends}}}'
            f" for n, (_, r) in zip({literal(labels)}, medians.iterrows())]"
        )
        ratios = (
            f'[{{"name": n, "measure": "hazard_ratio", "value": r["hazard ratio"], {ends}, '
            '"p": r["p"]} for n, r in ratios.iterrows()]'
        )
        return f"{ratios} + {medians}" if study.lead else medians


def _interval(
    table: str,
    name: str,
    ends: tuple[str, str],
    row: dict[str, Any],
    form: str = "",
    sign: str = "",
) -> str:
    """In brackets, or nothing if there is none."""
    if row.get(ends[0]) is None:
        return ""
    low, high = (value(sign + at(table, name, end), form) for end in ends)
    return f" (95% interval {low} to {high})"


def _form(row: dict[str, Any], key: str, step: float) -> str:
    """Three digits of a ratio, and more where it is close to one."""
    ratio = (row[key] or 0) ** step
    return ".3f" if 0.1 <= ratio < 1.1 else ".2f" if 1.1 <= ratio < 100 else ".3g"


def _joined(sentences: list[str]) -> str:
    return " ".join(filter(None, map(str.strip, sentences)))
