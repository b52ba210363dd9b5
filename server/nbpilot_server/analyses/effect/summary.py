"""The effect in a sentence, what stands beside it, and what it rests on."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_server.analyses import conditions, summary
from nbpilot_server.analyses.effect import errors, overlap
from nbpilot_server.analyses.effect.differences import Layout, Trends
from nbpilot_server.analyses.effect.figures import Figure
from nbpilot_server.analyses.effect.regression import CURVED, DOUBLY_ROBUST, Reversal
from nbpilot_server.analyses.effect.sensitivity import Sensitivity
from nbpilot_server.analyses.effect.study import Study
from nbpilot_server.analyses.effect.timing import START
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import listing, names

_MOST_SPELT_OUT = 3
_ERRORS = {
    "textbook": "The errors are the textbook's, as robust ones tell the same story.",
    "robust": "The errors are robust (HC2), as the rows cannot be taken to vary alike.",
}


class Summary(summary.Summary):
    """What both designs share."""

    def __init__(self, study: Study, save: Save) -> None:
        super().__init__(study.facts)
        self.study, self.spec, self.save = study, study.spec, save
        self.treatment = markdown.code(self.spec.treatment)

    def concluded(
        self, answer: list[str], trust: list[str], warnings: list[str], rows: str = "len(data)"
    ) -> summary.Conclusion:
        study, spec = self.study, self.spec
        is_short = study.sample.size < self.facts["sample"]["selected"]
        answer = [*answer, study.sample.rests_on() * is_short]
        if study.covariates:
            warnings = [
                f"The adjusted columns ({names(study.covariates)}) must have been fixed before "
                f"the treatment. One that {self.treatment} may have changed biases the estimate.",
                *warnings,
            ]
        report = self.report(spec.outcome, rows, self.save.paths, self._estimates(), warnings)
        rests = [study.sample.rests_on() * (not is_short), study.units.rests_on()]
        trust = [*map(markdown.text, self.facts.warnings), *warnings, *trust, _joined(rests)]
        return summary.Conclusion(_joined(answer), report, trust=trust)

    def finding(self, figure: Figure, setting: str, contrast: str) -> str:
        """`setting` opens the sentence, and `contrast` says what stands against what."""
        subject = self.study.subject
        if not figure.is_clear:
            claim = f"there is no clear evidence that {subject} differs {contrast}"
            return _opened(setting, f"{claim}: the estimate is {figure.stated()}.")
        way = "higher" if figure.value > 0 else "lower"
        contrast = contrast.replace(" from where ", " than where ")
        return _opened(
            setting, f"{subject} is {way} {contrast}: the difference is {figure.stated()}."
        )

    def caused(self, figure: Figure, setting: str, agent: str) -> str:
        """Only for a treatment that was assigned at random."""
        subject = self.study.subject
        if not figure.is_clear:
            claim = f"there is no clear evidence that {agent} changes {subject}: the estimate is"
        else:
            claim = f"{agent} causes a {'rise' if figure.value > 0 else 'fall'} in {subject}:"
        return _opened(setting, f"{claim} {figure.stated()}.")

    @property
    def setting(self) -> str:
        held = self.study.covariates and f"with {names(self.study.covariates, 5)} held equal"
        return ", ".join(filter(None, [conditions.scope(self.spec.where)[2:], held or ""]))

    def _estimates(self) -> str:
        rows = [
            (term if method == self.study.method else f"{term} ({method})", method, place)
            for method in self.study.methods
            for place, term in enumerate(self.study.terms)
        ]
        figures = 'found[method].iloc[place].drop(["error", "df"])'
        each = f'dict({figures}, name=name, measure="difference")'
        return f"[{each} for name, method, place in {literal(rows)}]"


class AdjustedSummary(Summary):
    def conclusion(self) -> summary.Conclusion:
        study, sensitivity = self.study, Sensitivity(self.study)
        answer = [*self._headline(), *self._beside(), self._reversal(), self._status()]
        trust = [
            _joined(sensitivity.sentences()) if sensitivity.has_run else "",
            self._overlap(),
            "Each interval holds for its own comparison, and not for all of them at once."
            * (len(study.terms) > 1),
            _ERRORS.get(errors.chosen(study), ""),
        ]
        return self.concluded(answer, trust, [])

    def _headline(self) -> Iterator[str]:
        study, treatment, figure = self.study, self.treatment, self.study.headline()
        if study.is_dose:
            agent, contrast = (
                f"each further unit of {treatment}",
                f"for each further unit of {treatment}",
            )
            contrast = contrast if figure.is_clear else f"with {treatment}, unit for unit"
        else:
            control, first, *others = map(markdown.code, study.arms)
            agent = f"setting {treatment} to {first} rather than {control}"
            contrast = f"where {treatment} is {first} from where it is {control}"
        if self.spec.randomised:
            yield self.caused(figure, self.setting, agent)
        else:
            yield self.finding(figure, self.setting, contrast)
        if len(study.terms) > 1:
            rest = [f"{study.headline(n).stated()} for {name}" for n, name in enumerate(others, 1)]
            yield f"Against {control}, it is {listing(rest, _MOST_SPELT_OUT)}."

    def _beside(self) -> Iterator[str]:
        study, headline = self.study, self.study.headline()
        if not study.covariates:
            return
        which = f" for {markdown.code(list(study.arms)[1])}" if len(study.terms) > 1 else ""
        if raw := study.figure("raw"):
            is_reversed = raw.value * headline.value < 0 and raw.departs_from(headline)
            yield (
                f"The raw difference{which} is {raw.amount()}"
                + ", so adjusting reverses it" * (is_reversed and headline.is_clear)
                + "."
            )
        if overlap.is_poor(study):
            yield "The groups overlap poorly, so the adjusted figure leans on the model."
        rows = " in the comparable rows" * overlap.is_poor(study)
        for method, label in (
            (DOUBLY_ROBUST, f"The doubly robust estimate{rows}"),
            (CURVED, "Letting the adjusted columns bend"),
        ):
            if not (figure := study.figure(method)):
                continue
            if parted := self._parted(method):
                yield f"{label} disagrees: it gives {parted}."
            elif method == DOUBLY_ROBUST:
                yield f"{label} is {figure.stated(with_p=False)}."

    def _parted(self, method: str) -> str:
        """The first of the method's estimates that departs from the regression's."""
        study = self.study
        for place, term in enumerate(study.terms):
            if (figure := study.figure(method, place)) and figure.departs_from(
                study.headline(place)
            ):
                which = f" for {markdown.code(term)}" * (len(study.terms) > 1)
                return figure.stated(with_p=False) + which
        return ""

    def _reversal(self) -> str:
        if not (name := Reversal(self.study).column):
            return ""
        return f"It reverses within {markdown.code(name)}, which was not adjusted for."

    def _status(self) -> str:
        if self.spec.randomised:
            return ""
        held = "nothing else" if self.study.covariates else "nothing"
        return (
            f"This is the effect of {self.treatment} only if {held} bears on both it and the "
            "outcome."
        )

    def _overlap(self) -> str:
        study = self.study
        if not overlap.comparable_rows(study):
            return ""
        if not study.figure(DOUBLY_ROBUST):
            return "A group has too few comparable rows or units for a doubly robust estimate."
        if trimmed := study.figure(overlap.TRIMMED):
            return f"In the comparable rows alone, the regression gives {trimmed.stated()}."
        if overlap.is_trimmed(study):
            return (
                "The doubly robust estimate leaves out the rows with next to no counterpart in "
                f"another group, which number {overlap.LEFT_OUT}."
            )
        return "The groups overlap: every row could well have been in any of them."


class DifferencesSummary(Summary):
    def conclusion(self) -> summary.Conclusion:
        study, layout, trends = self.study, Layout(self.study), Trends(self.study)
        answer = [self._headline(layout)]
        if raw := study.figure("raw"):
            answer.append(f"Without the adjusted columns it is {raw.amount()}.")
        if trends.is_doubtful:
            answer.append("The groups were already parting before, so this may not be its effect.")
        elif not self.spec.randomised:
            answer.append(
                f"This is the effect of {self.treatment} only if the groups would otherwise have "
                "moved in parallel."
            )
        warnings = [trends.verdict()] * trends.is_doubtful
        trust = [trends.verdict() * (not trends.is_doubtful), self._model(layout)]
        if not layout.is_staggered:
            return self.concluded(answer, trust, warnings)
        if self.facts["unused"]:
            answer.append(
                f"It leaves out {value('unused')} rows, of units that were always treated or of "
                "periods in which all were."
            )
        return self.concluded(answer, trust, warnings, "len(data) - unused")

    def _headline(self, layout: Layout) -> str:
        study, figure, period = self.study, self.study.headline(), markdown.code(self.spec.period)
        level = markdown.code(list(study.arms)[1])
        when = f"once {self.treatment} is {level}"
        if not layout.is_staggered:
            when = f"from the {period} {START} on"
            if not study.panel.switches:
                when = f"where {self.treatment} is {level}, {when}"
        if self.spec.randomised:
            return self.caused(figure, self.setting, f"the treatment, {when},")
        if figure.is_clear:
            way = "higher" if figure.value > 0 else "lower"
            claim = (
                f"{study.subject} is {way} {when}, than the untreated group's trend would have it"
            )
        else:
            claim = (
                f"there is no clear evidence that {study.subject} departs from the untreated "
                f"group's trend {when}"
            )
        return _opened(
            self.setting, f"{claim}: the difference-in-differences is {figure.stated()}."
        )

    def _model(self, layout: Layout) -> str:
        key = markdown.code(self.study.panel.key)
        if layout.is_staggered:
            return (
                f"The treatment starts at different times. The estimate is the average over all "
                f"treated rows, against levels for each {key} and period from untreated rows alone."
            )
        held = f"Each {key}" if layout.is_absorbed else "Each group"
        fixed = (
            f" An adjusted column that is fixed within a {key} adds nothing to that."
            * layout.is_absorbed
            * bool(self.study.covariates)
        )
        return f"{held} and each period has a level of its own.{fixed}"


def _opened(setting: str, claim: str) -> str:
    sentence = f"{setting}, {claim}" if setting else claim
    return sentence[0].upper() + sentence[1:]


def _joined(sentences: list[str]) -> str:
    return " ".join(filter(None, sentences))
