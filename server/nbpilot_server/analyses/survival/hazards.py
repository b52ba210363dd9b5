"""The Cox regression: its terms, and their hazard ratios."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, cell, say, value, warn
from nbpilot_server.analyses.survival.study import EVERYONE, StudyStep, at
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable

_EVENTS_PER_COLUMN = 10
_MANY_UNITS = 100
"""In each group. From here on the plain robust errors cover, and they are the ones in print."""
_MOST_LEVERAGES = 2_000_000
_MOST_FOR_STATSMODELS = 3000
_MOST_BOUNDED_CELLS = 2_000_000


class Terms(StudyStep):
    id = "terms"
    title = "Set out the terms"
    why = "Each level needs a reference, and a column that others imply can have no ratio."
    keeps = ("usable", "units_worth")
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, design = self.study, self.study.design
        yield from design.cell(intercept=False)
        yield from cell(
            "survival/terms",
            study.is_clustered and "clustered",
            order=[name for term in [*study.terms[1:], study.lead] for name in design.names(term)],
        )
        if references := design.describe_references():
            yield say(references)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        study = self.study
        if not self.is_planned or not study.design.is_category(study.lead):
            lead = literal(study.lead)
            return [f"{lead} not in X or X[{lead}].eq(data[{lead}]).all()"]
        holds = (
            'X[name].eq(followed["group"] == group).all() if name in X else name in usable.index'
        )
        return [f"all({holds} for name, group in {literal(study.contrasts)}.items())"]

    def _conclude(self) -> Iterator[Action]:
        study, usable = self.study, self.facts.frame("usable")
        idle = [name for name, row in usable.items() if not row["tells"]]
        own = [name for name in study.design.names(study.lead) if name in idle]
        if not study.contrasts or any(usable[name]["spread"] for name in own):
            raise Unanswerable(
                f"The hazard ratio of {study.lead!r} cannot be found: in the rows that were at "
                "risk of an event, it does not vary, or the other terms imply it."
            )
        idle += [term for term in study.terms if not study.design.names(term)]
        if idle:
            yield from warn(
                f"Left out of the regression: {names(idle)}. In the rows at risk, each is "
                "constant or implied by other terms."
            )
        worth = self.facts["units_worth"] if study.is_clustered and not study.is_banded else {}
        if lone := [name for name in worth if worth[name] == 1]:
            if len(study.groups) == 2 or study.reference in lone:
                raise Unanswerable(
                    f"All rows where {study.lead!r} is {lone[0]!r} have the same "
                    f"{study.units.column!r}, so the group cannot be told from that one unit. "
                    "To compare them all the same, take the rows as `independent`."
                )
            yield from warn(
                f"The intervals of {names(lone)} are too narrow: each lies within one value of "
                f"{markdown.code(study.units.column)}."
            )


class Regression(StudyStep):
    id = "regression"
    title = "Fit the Cox regression"
    why = "A hazard ratio compares the rates of the event among rows that have not had it yet."
    keeps = ("ratios",)
    is_essential = True

    def work(self) -> Iterator[Action]:
        study = self.study
        yield say(
            "The model is written out, as statsmodels' `PHReg` is slow on long tables, and does",
            "not give what the test of proportional hazards needs.",
        )
        yield from cell("survival/cox")
        yield from cell("survival/errors", study.is_clustered and "clustered", self._errors)
        yield from cell(
            "survival/fit", study.terms[1:] and "adjusted", columns=list(study.contrasts)
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        beta, error = 'ratios["coefficient"]', 'ratios["error"]'
        criteria = [
            f'not (np.log(ratios["hazard ratio"]) - {beta})[{beta}.abs() < 500].abs().max() > 1e-9',
            'not ((ratios["p"] < 0.0499) & (ratios["low"] < 1) & (ratios["high"] > 1)).any()',
            'not ((ratios["p"] > 0.0501) & ((ratios["low"] > 1) | (ratios["high"] < 1))).any()',
        ]
        if not self.is_planned:
            return criteria
        study, blank = self.study, f"{beta}.isna().any() or "
        if study.is_clustered:
            criteria.append(f"len(unit_scores(fit)) == units.nunique() >= {study.units.count}")
        if study.sample.size > _MOST_FOR_STATSMODELS:
            column = literal(next(iter(study.contrasts)))
            return [*criteria, f"{blank}abs({_score(column)} * {error}[{column}]) < 0.001"]
        model = (
            '__import__("statsmodels.duration.api").duration.api.PHReg(followed["time"], '
            '(X - X.mean()) / X.std(), followed["event"].astype(int), ties="efron")'
        )
        agrees = "abs(m.score(b) @ v @ m.score(b)) < 1e-5"
        if not study.is_clustered:
            agrees += f" and np.allclose(np.sqrt(np.diag(v)), {error} * X.std(), rtol=1e-3)"
        named = f"for m in [{model}] for b in [({beta} * X.std()).to_numpy()]"
        return [*criteria, f"{blank}all({agrees} {named} for v in [np.linalg.inv(-m.hessian(b))])"]

    @property
    def _errors(self) -> str:
        study = self.study
        if not study.is_clustered:
            return "independent"
        size = study.units.count * (self._width + 1) ** 2
        is_few = min(self.facts["units_worth"].values()) < _MANY_UNITS
        return "few" if is_few and size <= _MOST_LEVERAGES else "many"

    @property
    def _width(self) -> int:
        return sum(row["tells"] for row in self.facts.frame("usable").values())

    def _conclude(self) -> Iterator[Action]:
        study, design = self.study, self.study.design
        blank = [name for name, row in self.facts.frame("ratios").items() if row["error"] is None]
        for name in blank:
            if name in study.terms and study.sample.distinct(name) > 2:
                raise Unanswerable(
                    f"The Cox regression has no solution: {name!r}, alone or with other terms, "
                    "puts the events in perfect order. It may be worked out from the time "
                    "itself, or there are too few events for these terms."
                )
        own = [name for name in blank if name in study.contrasts]
        work = len(own) * self._width * study.sample.size
        if own and own == blank and not study.is_clustered and work <= _MOST_BOUNDED_CELLS:
            yield from cell("survival/bounds", columns=own)
        yield say(
            "A ratio above one means that the event comes sooner, and one below that it comes",
            "later. That of a number is for each step of one."
            if not all(map(design.is_category, study.terms))
            else "later.",
            "`unadjusted` is the ratio with no other term." * bool(study.terms[1:]),
        )
        if blank:
            yield from warn(
                f"There is no finite ratio for {names(blank)}: one side has no events, or has "
                "them only when the other has no rows left."
            )
        if self.facts["overview"]["events"] < _EVENTS_PER_COLUMN * self._width:
            events, width = value(at("medians", EVERYONE, "events")), value("X.shape[1]")
            per = f" for {width} coefficients" * (self._width > 1)
            yield from warn(f"With only {events} events{per}, ratios and intervals are rough.")


def _score(column: str) -> str:
    """Efron's score for one column, by pandas, where statsmodels would take too long."""
    risk = 'np.exp((X - X.mean()) @ ratios["coefficient"])'
    blend = (
        'w.groupby(followed["time"]).sum().iloc[::-1].cumsum().reindex(t).to_numpy()'
        ' - w[e].groupby(t).transform("mean") * t.groupby(t).cumcount()'
    )
    return (
        f"sum((x[e] - a / b).sum() for x, e, r in [(X[{column}], followed['event'], {risk})]"
        f" for t in [followed['time'][e]] for a, b in [[{blend} for w in (r * x, r)]])"
    )
