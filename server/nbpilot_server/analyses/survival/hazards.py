"""The Cox regression: its terms, and their hazard ratios."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say, value, warn
from nbpilot_server.analyses.survival import tables
from nbpilot_server.analyses.survival.study import Study, StudyStep
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable

_EVENTS_PER_COLUMN = 10
_MOST_FOR_STATSMODELS = 5000
_MANY_UNITS = 100
"""In each group. From here on the plain robust errors cover, and they are the ones in print."""
_MOST_LEVERAGES = 2_000_000
_MOST_BOUNDED_CELLS = 2_000_000
_MOST_CHECKED = 10
_ABSURD = 20
"""A log ratio for one standard deviation of an amount."""

# The log partial likelihood at the coefficients `b`, with Efron's rule, by pandas alone.
_LIKELIHOOD = (
    "sum(linear[e].sum() - np.log(w.groupby(t).sum().iloc[::-1].cumsum().reindex(t[e]).to_numpy()"
    ' - w[e].groupby(t[e]).transform("mean") * t[e].groupby(t[e]).cumcount()).sum()'
    ' for t, e in [(followed["time"], followed["event"])] for raw in [X @ b]'
    " for linear in [(raw - raw.max()).clip(lower=-600)] for w in [np.exp(linear)])"
)


def by_statsmodels(study: Study) -> bool:
    """Whether `PHReg` fits the model: it is slow on many rows, and fails if a fit runs away."""
    return _is_small(study) and bool(study.facts["is_tame"])


def _is_small(study: Study) -> bool:
    width = sum(len(study.design.names(term)) for term in study.terms)
    has_events = study.facts["overview"]["events"] >= _EVENTS_PER_COLUMN * width
    return has_events and study.sample.size <= _MOST_FOR_STATSMODELS


class Terms(StudyStep):
    id = "terms"
    title = "Set out the terms"
    why = "Each level needs a reference, and a column that others imply can have no ratio."
    keeps = ("usable", "is_tame")
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, design = self.study, self.study.design
        group_last = sorted(study.terms, key=study.group.__eq__)
        order = [name for term in group_last for name in design.names(term)]
        if not order:
            raise Unanswerable(f"{study.terms[0]!r} has one value in the rows that are used.")
        yield from design.cell(intercept=False)
        if references := design.describe_references():
            yield say(references, part="notebook")
        yield from cell("survival/terms", _is_small(study) and "small", order=order)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        if not self.is_planned:
            return []
        return [
            check(
                f"{literal(name)} not in X or X[{literal(name)}].eq({self._source(name)}).all()",
                f"The regression's column {markdown.code(name)}, if it is kept, matches the data.",
            )
            for name in list(self.study.contrasts)[:_MOST_CHECKED]
        ]

    def _source(self, name: str) -> str:
        contrast = self.study.contrasts[name]
        column = f"data[{literal(contrast.term)}]"
        if not self.study.design.is_category(contrast.term):
            return column
        levels = self.study.sample.levels(contrast.term)
        return f"{column} == {literal(next(v for v in levels if str(v) == contrast.level))}"

    def _conclude(self) -> Iterator[Action]:
        study, usable = self.study, self.facts.frame("usable")
        idle = [name for name, row in usable.items() if not row["kept"]]
        own = study.design.names(study.group) if study.group else []
        is_implied = any(name in own and usable[name]["spread"] for name in idle)
        if is_implied or not (study.own if study.group else study.contrasts):
            raise Unanswerable(
                f"The hazard ratio of {study.terms[0]!r} cannot be found: in the rows that were "
                "at risk of an event, it does not vary, or the other terms imply it."
            )
        idle += [term for term in study.terms if not study.design.names(term)]
        if idle:
            yield from warn(
                f"Left out of the regression: {names(idle)}. In the rows at risk, each is "
                "constant or implied by other terms."
            )
        if study.is_clustered and study.group and not study.is_banded:
            yield from self._check_units()

    def _check_units(self) -> Iterator[Action]:
        study = self.study
        if not (lone := [name for name, n in self.facts["units_worth"].items() if n == 1]):
            return
        if len(study.groups) == 2 or study.reference in lone:
            raise Unanswerable(
                f"All rows where {study.group!r} is {lone[0]!r} have the same "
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
    keeps = ("ratios", "wald")
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, is_plain = self.study, by_statsmodels(self.study)
        errors = f" The errors are clustered by {names([study.units.column])}." * study.is_clustered
        yield say(
            f"The ratios are from a Cox regression, with Efron's rule for tied times.{errors}"
        )
        if is_plain:
            yield from cell("survival/cox")
        else:
            is_long = study.sample.size > _MOST_FOR_STATSMODELS
            fault = "is slow on so many rows" if is_long else "can fail on data such as these"
            yield say(f"The fit is written out, as statsmodels' `PHReg` {fault}.", part="notebook")
        if study.is_clustered or not is_plain:
            yield from cell("survival/risk_sets")
        if not is_plain:
            yield from cell("survival/newton")
        if study.is_clustered:
            yield from cell("survival/robust", self._units)
        yield from cell(
            "survival/fit",
            study.is_clustered and "clustered",
            study.group and study.spec.adjust and "adjusted",
            solver=Source("cox" if is_plain else "newton"),
            columns=study.own,
        )

    def follow_ups(self) -> list[Work]:
        return [self._bound, self._conclude]

    def acceptance(self) -> list[str]:
        if not self.is_planned:
            return []
        study, beta, error = self.study, 'ratios["coefficient"]', 'ratios["error"]'
        t = f"stats.t({'degrees' if study.is_clustered else 'np.inf'}, 0, {error})"
        logs = f'np.log(ratios[["hazard ratio", "low", "high"]][{beta}.abs() + {error} < 50])'
        due = f"np.c_[{beta}, {beta} + {t}.ppf(0.025), {beta} + {t}.ppf(0.975)]"
        criteria = [
            check(
                f"np.allclose({logs}, {due}[{beta}.abs() + {error} < 50])",
                "Each finite hazard ratio and its interval follow from its coefficient and error.",
            ),
            check(
                f'not (ratios["p"] - 2 * {t}.cdf(-{beta}.abs())).abs().max() > 1e-9',
                "Each finite hazard ratio's p-value follows from its coefficient and error.",
            ),
        ]
        if study.is_clustered:
            count = f"units.nunique() >= {study.units.count}"
            apart = f"({error} * X.std()) ** 2 - np.diag(sandwich)"
            unit = markdown.code(study.units.column)
            criteria += [
                check(f"len(unit_scores(risks)) == {count}", f"The errors count each {unit} once."),
                check(
                    f"not abs({apart}).max() > 1e-6", "The ratios' errors are the clustered ones."
                ),
            ]
        top = f"{beta}.isna().any() or {self._is_at_the_top(beta, error)}"
        which = names(self._checked)
        said = f"If all ratios are finite, the likelihood peaks at the estimate for {which}."
        return [*criteria, check(top, said)]

    @property
    def _checked(self) -> list[str]:
        return list(self.study.contrasts)[: _MOST_CHECKED if _is_small(self.study) else 1]

    def _is_at_the_top(self, beta: str, error: str) -> str:
        """The likelihood falls alike on both sides of each coefficient, as its error says."""
        study = self.study
        holds = "abs(up - down) < 1e-4"
        if not study.is_clustered:
            nudge = f"0.02 * se / X[n].std() / {error}[n]"
            holds += f" and np.isclose(2 * top - up - down, ({nudge}) ** 2, rtol=0.02)"
        return (
            f"all({holds} for n in {literal(self._checked)} for se in [covariance.loc[n, n] ** 0.5]"
            " for d in [0.02 * covariance[n] / se / X.std()]"
            f" for down, top, up in [[{_LIKELIHOOD} for b in ({beta} - d, {beta}, {beta} + d)]])"
        )

    @property
    def has_joint_test(self) -> bool:
        """Whether Wald's test stands for the log-rank test, which knows no other terms or units."""
        study, ratios = self.study, self.facts.frame("ratios")
        is_wanted = len(study.own) > 1 and (bool(study.spec.adjust) or study.is_clustered)
        return is_wanted and all(ratios[name]["error"] for name in study.own)

    @property
    def _units(self) -> str:
        """The part of a cell that suits their number."""
        if not self.study.is_clustered:
            return "many"
        size = self.study.units.count * (len(self.study.contrasts) + 1) ** 2
        is_few = min(self.facts["units_worth"].values()) < _MANY_UNITS
        return "few" if is_few and size <= _MOST_LEVERAGES else "many"

    @property
    def _blank(self) -> list[str]:
        return [name for name, row in self.facts.frame("ratios").items() if row["error"] is None]

    def _bound(self) -> Iterator[Action]:
        """A group with no events has a ratio of zero, and still an upper limit."""
        study, blank, usable = self.study, self._blank, self.facts.frame("usable")
        for name, row in self.facts.frame("ratios").items():
            is_amount = study.contrasts[name].level is None and study.sample.distinct(name) > 2
            is_wild = name in blank or abs(row["coefficient"]) * usable[name]["spread"] > _ABSURD
            if is_amount and is_wild:
                raise Unanswerable(
                    f"The Cox regression has no sound solution: {name!r}, alone or with other "
                    "terms, all but puts the events in order. It may be worked out from the time "
                    "or from another term, or there are too few events for these terms."
                )
        if not blank or study.is_clustered or not set(blank) <= set(study.own):
            return
        has_events = any(study.groups[study.curve_of(name)]["events"] for name in blank)
        work = len(blank) * len(study.contrasts) * study.sample.size
        if (has_events and len(study.own) > 1) or work > _MOST_BOUNDED_CELLS:
            return
        yield say("A ratio is zero or infinite, so its other limit comes from the likelihood.")
        if by_statsmodels(study):
            yield from cell("survival/risk_sets")
            yield from cell("survival/newton")
        yield from cell("survival/bounds", columns=blank)

    def _conclude(self) -> Iterator[Action]:
        study, width, blank = self.study, len(self.study.contrasts), self._blank
        yield say(tables.of_ratios(study), part="findings")
        if self.has_joint_test:
            yield from cell(
                "survival/joint",
                self._units,
                covariance=Source("sandwich" if study.is_clustered else "covariance"),
                columns=study.own,
                group=study.group,
            )
        if blank:
            yield from warn(
                f"There is no finite ratio for {names(blank)}: one side has no events, or has "
                "them only when the other has no rows left."
            )
        if self.facts["overview"]["events"] < _EVENTS_PER_COLUMN * width:
            events = value('overview["events"]')
            per = f" for {value('X.shape[1]')} coefficients" * (width > 1)
            yield from warn(f"There are few events ({events}{per}), so the intervals are rough.")
