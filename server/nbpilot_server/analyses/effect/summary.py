"""The effect in a sentence, what stands beside it, and what it rests on."""

from collections.abc import Iterator, Sequence

from nbpilot_protocols import markdown
from nbpilot_server.analyses import conditions, summary
from nbpilot_server.analyses.effect import overlap
from nbpilot_server.analyses.effect.checks import CURVED, DOUBLY_ROBUST, REVERSES, Reversal
from nbpilot_server.analyses.effect.differences import Layout
from nbpilot_server.analyses.effect.figures import Figure
from nbpilot_server.analyses.effect.sensitivity import Sensitivity
from nbpilot_server.analyses.effect.study import Study
from nbpilot_server.analyses.effect.timing import START
from nbpilot_server.analyses.effect.trends import OWN_TRENDS, Trends
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, joined
from nbpilot_server.analyses.presenting import capital
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import as_markdown, listing, names

_MOST_SPELT_OUT = 3
_TREND = "the trend of the untreated"
_OWN_TRENDS = "Giving the adjusted columns trends of their own"
_IF_PARALLEL = "It is an effect only if the groups would otherwise have moved in parallel."


class Summary(summary.Summary):
    """What both designs share. Only a treatment that was assigned at random "causes" anything."""

    def __init__(self, study: Study, save: Save) -> None:
        super().__init__(study.facts)
        self.study, self.spec, self.save = study, study.spec, save
        self.treatment = markdown.code(self.spec.treatment)

    def concluded(
        self,
        finding: str,
        beside: Sequence[str],
        condition: str,
        trust: Sequence[str],
        agreeing: str = "",
        unused: str = "",
    ) -> summary.Conclusion:
        """The effect holds on a `condition`. What is `agreeing` needs no place on the first screen.

        `unused` tells of the complete rows that the estimate could not use.
        """
        study = self.study
        rows = "len(data)" + " - unused" * bool(unused)
        held = f"with {names(study.covariates, 5)} held equal" * bool(study.covariates)
        first = capital(
            ", ".join(filter(None, [conditions.scope(self.spec.where)[2:], held, finding]))
        )
        fixed = (
            f"What is held equal must have been fixed before the treatment. A column that "
            f"{self.treatment} may have changed biases the estimate."
        )
        warnings = [fixed] * bool(study.covariates)
        report = self.report(self.spec.outcome, rows, self.save.paths, self._estimates(), warnings)
        earlier = [each for each in self.facts.warnings if not each.startswith(REVERSES)]
        return summary.Conclusion(
            joined(first, *beside, agreeing, condition, unused),
            report,
            [first, joined(*beside, unused or study.sample.rests_on())],
            [*map(as_markdown, earlier), *trust, *warnings, study.units.rests_on()],
        )

    def caused(self, figure: Figure, agent: str) -> str:
        if not figure.is_clear:
            return f"there is no clear evidence that {agent} changes {self.study.subject}"
        return f"{agent} causes a {'rise' if figure.value > 0 else 'fall'} in {self.study.subject}"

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
        study, condition = self.study, self._condition()
        finding = self._of_several() if len(study.terms) > 1 else self._of_one()
        beside = [*self._beside(), Reversal(study).finding()]
        trust = [
            joined(condition, Sensitivity(study).benchmark()),
            self._unsettled(),
            "Each interval holds for its own comparison, and not for all of them at once."
            * (len(study.terms) > 1),
        ]
        return self.concluded(finding, beside, condition, trust, self._agreeing())

    def _of_one(self) -> str:
        study, treatment, figure = self.study, self.treatment, self.study.headline()
        is_up, subject = figure.value > 0, study.subject
        if study.is_dose:
            agent, difference = f"raising {treatment}", "the difference for each further unit"
            clear = f"{subject} {'rises' if is_up else 'falls'} with {treatment}"
            unclear = f"{subject} moves with {treatment}"
        else:
            control, level = map(markdown.code, study.arms)
            agent = f"setting {treatment} to {level} rather than {control}"
            difference, here = "the difference", f"where {treatment} is {level}"
            way = "higher" if is_up else "lower"
            clear = f"{subject} is {way} {here} than where it is {control}"
            unclear = f"{subject} {here} differs from where it is {control}"
        claim = clear if figure.is_clear else f"there is no clear evidence that {unclear}"
        claim = self.caused(figure, agent) if self.spec.randomised else claim
        return f"{claim}: {difference} is {figure.stated()}."

    def _of_several(self) -> str:
        study, (control, *levels) = self.study, map(markdown.code, self.study.arms)
        figures = {level: study.headline(place) for place, level in enumerate(levels)}
        stated = [f"{figure.stated()} for {level}" for level, figure in figures.items()]
        clear = [level for level in levels if figures[level].p * len(levels) < SIGNIFICANT]
        verdict = f"the difference is clear for {listing(clear, len(clear))}"
        if self.spec.randomised:
            verdict += ", where the treatment causes it"
        return (
            f"the difference in {study.subject} from where {self.treatment} is {control} is "
            f"{listing(stated, _MOST_SPELT_OUT)}. Allowing for the number of comparisons, "
            f"{verdict if clear else 'none gives clear evidence of a difference'}."
        )

    def _beside(self) -> Iterator[str]:
        study, headline = self.study, self.study.headline()
        if not study.covariates:
            return
        if raw := study.figure("raw"):
            turned = ", so adjusting reverses it" * (headline.is_clear and raw.opposes(headline))
            yield f"The raw difference{self._for(0)} is {raw.amount()}{turned}."
        if overlap.is_poor(study) and any(overlap.comparable_rows(study)):
            yield "The groups overlap poorly, so the adjusted figure leans on the model."
        elif overlap.is_poor(study):
            yield "The groups do not overlap, so the adjusted figure rests on the model alone."
        if parted := self._parted(DOUBLY_ROBUST):
            yield f"{self._doubly_robust} disagrees with the regression: it is {parted}."
        if parted := self._parted(CURVED):
            yield f"A regression that lets the adjusted columns bend disagrees: it gives {parted}."

    @property
    def _doubly_robust(self) -> str:
        return "The doubly robust estimate" + " in the comparable rows" * overlap.is_poor(
            self.study
        )

    def _agreeing(self) -> str:
        if not (figure := self.study.figure(DOUBLY_ROBUST)) or self._parted(DOUBLY_ROBUST):
            return ""
        return f"{self._doubly_robust}{self._for(0)} is {figure.stated(with_p=False)}."

    def _unsettled(self) -> str:
        """Where another sound method is near the estimate, and yet gives the other verdict."""
        is_clear = self.study.headline().is_clear
        for method in (DOUBLY_ROBUST, CURVED):
            figure = self.study.figure(method)
            if figure and figure.is_clear != is_clear and not self._parted(method):
                return (
                    f"The verdict depends on the method: another way of adjusting gives "
                    f"{figure.stated(with_p=False)}{self._for(0)}, which "
                    f"{'includes' if is_clear else 'excludes'} zero."
                )
        return ""

    def _parted(self, method: str) -> str:
        """The first of the method's estimates that departs from the regression's."""
        for place in range(len(self.study.terms)):
            figure = self.study.figure(method, place)
            if figure and figure.departs_from(self.study.headline(place)):
                return figure.stated(with_p=False) + self._for(place)
        return ""

    def _for(self, place: int) -> str:
        if len(self.study.terms) == 1:
            return ""
        return f" for {markdown.code(list(self.study.arms)[place + 1])}"

    def _condition(self) -> str:
        if self.spec.randomised:
            return ""
        both = f"bears on both {self.treatment} and the outcome"
        if not self.study.covariates:
            return f"Nothing is held equal, so this is an effect only if nothing {both}."
        return f"The difference is an effect only if nothing else {both}."


class DifferencesSummary(Summary):
    def conclusion(self) -> summary.Conclusion:
        study, layout, trends = self.study, Layout(self.study), Trends(self.study)
        beside, condition = [], _IF_PARALLEL * (not self.spec.randomised)
        if raw := study.figure("raw"):
            beside.append(f"Without the adjusted columns it is {raw.amount()}.")
        own = study.figure(OWN_TRENDS)
        if own and own.departs_from(study.headline()):
            beside.append(f"{_OWN_TRENDS} disagrees: it gives {own.stated(with_p=False)}.")
        if trends.is_doubtful:
            beside.append("The groups seem to have been parting already, so it may be no effect.")
            condition = ""
        trust = [joined(condition, trends.verdict() * (trends.is_weak and not trends.is_doubtful))]
        unused = (
            f"Of the {value('len(data)')} complete rows, {value('unused')} play no part: their "
            "unit is always treated, or all are in their period."
        )
        unused *= layout.is_staggered and bool(self.facts["unused"])
        return self.concluded(self._finding(), beside, condition, trust, unused=unused)

    def _finding(self) -> str:
        study, figure, subject = self.study, self.study.headline(), self.study.subject
        level = markdown.code(list(study.arms)[1])
        if study.panel.switches:
            when, where = f"once {self.treatment} has become {level}", ""
        else:
            verb = "is" if self.facts["timing"]["periods after"] == 1 else "reaches"
            when = f"once {markdown.code(self.spec.period)} {verb} {START}"
            where = f" where {self.treatment} is {level}"
        if self.spec.randomised:
            claim = self.caused(figure, "the treatment") + where
        elif figure.is_clear:
            claim = f"{subject}{where} lies {'above' if figure.value > 0 else 'below'} {_TREND}"
        else:
            claim = f"there is no clear evidence that {subject}{where} leaves {_TREND}"
        return f"{when}, {claim}: the difference-in-differences is {figure.stated()}."
