"""The ranked list: each row scored by a model that never saw its target, and the reasons."""

from collections.abc import Iterator
from functools import cached_property

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report, code
from nbpilot_server.analyses.predict import stakes
from nbpilot_server.analyses.predict.audience import Audience
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.analyses.spreadsheets import FORMULA
from nbpilot_server.analyses.step import caption, cell, check, say, section, value
from nbpilot_server.analyses.wording import listing

REASONS = ["reason 1", "reason 2", "reason 3"]

_MOST_COLUMNS = 12
_FEWEST_EXPLAINED, _MOST_EXPLAINED = 200, 20_000


class Reasons(ModelStep):
    id = "reasons"
    title = "Find the reasons for a row's score"
    why = "Whoever acts on a row should be able to check why it is on the list."
    part = "method"

    def is_needed(self) -> bool:
        return self.study.is_binary

    def work(self) -> Iterator[Action]:
        study, columns = self.study, self._columns
        texts = [name for name in columns if study.type_of(name) == "texts"]
        amounts = list(filter(study.is_amount, columns))
        finding = render(
            "predict/reasons",
            texts and "texts",
            columns=[name for name in columns if name not in texts],
            amounts=amounts,
            ordered=[n for n in columns if n in amounts or study.type_of(n) == "dates"],
            texts={name: {"": 1} for name in texts},
        )
        listing = render(
            "predict/ranked",
            stakes.is_stated(study.spec) and "acts",
            named=Audience(study).named(),
            most=self.most,
        )
        yield from code(f"{finding}\n\n\n{listing}")
        yield say(
            "A row's reasons are the values that raise its odds most, when the model that scored",
            "it is asked again with typical values in their place. Slight ones are left out. They",
            "explain the score, and not the outcome.",
            f"Only the {len(columns)} columns that matter most overall are tried."
            * (len(columns) < len(study.features)),
        )

    def acceptance(self) -> list[str]:
        row = "holdout.iloc[[i]]"
        name = 'max((n for n in typical if text.startswith(f"{n} is ")), key=len)'
        swapped = (
            f"pd.DataFrame([{{**{row}.to_dict('records')[0], name: v}} for v in typical[name]])"
        )
        return [
            check(
                f"all(blend.predict_proba({swapped})[:, POSITIVE].min() < predicted[i, POSITIVE] "
                "for top in [np.argsort(-predicted[:, POSITIVE])[:5]] for i, text in "
                'zip(top, reasons(blend.predict_proba, holdout.iloc[top])["reason 1"]) '
                f"if text for name in [{name}])",
                "For the holdout's top rows, a typical value in the place of the first reason "
                "lowers the score.",
            )
        ]

    @property
    def most(self) -> int:
        """For how many rows of a list there is time. Each takes a prediction for each swap."""
        study = self.study
        swaps = sum(min(4, study.table.columns[name].distinct or 4) for name in self._columns)
        affordable = 5 * study.sizes.probe_rows / (1 + swaps)
        wanted = max(_FEWEST_EXPLAINED, round(affordable, -2), Audience(study).picked)
        return int(min(_MOST_EXPLAINED, wanted))

    @cached_property
    def _columns(self) -> list[str]:
        study = self.study
        leading = dict.fromkeys([*self.facts.frame("importance"), *study.features])
        usable = [name for name in leading if name not in study.labels] or list(leading)
        return usable[:_MOST_COLUMNS]


class Ranking(ModelStep):
    id = "ranking"
    title = "Rank the rows"
    why = "A model that has seen a row's target would flatter that row."
    part = "findings"

    def is_needed(self) -> bool:
        audience = Audience(self.study)
        if audience.dated and audience.is_unlabelled:
            return False
        return Reasons.id in self.facts.done or not self.study.is_binary

    def work(self) -> Iterator[Action]:
        study, audience = self.study, Audience(self.study)
        guards = audience.may_hold_formula
        shared = {"formula": FORMULA, "file": self.file, "shown": self._shown}
        shared["sheet"] = Source("sheet" if guards else "ranking")
        if study.is_binary or study.spec.capacity:
            yield section("The ranked list")
        if study.is_binary:
            source, rest = Source("data"), "holdout"
            if self._is_one_day:
                source, rest = study.source, "snapshots[snapshots[TIME] == holdout[TIME].max()]"
            elif audience.lists_unsampled:
                source = study.source
                rest = f"{source}.dropna(subset=TARGET).drop(index=train.index)"
            yield from cell(
                "predict/ranking",
                "holdout_alone" if self._is_one_day else "folds",
                guards and "formulas",
                unseen=Source(rest),
                source=source,
                **shared,
            )
        else:
            yield from cell(
                "predict/ranking_plain",
                study.kind,
                study.spec.capacity and "capacity",
                guards and "formulas",
                named=audience.named(),
                order=self._score,
                share=study.spec.capacity and audience.share,
                **shared,
            )
        is_the_list = audience.is_labelled and (study.is_binary or study.spec.capacity)
        if is_the_list and study.beats_baseline:
            yield caption("The top of the ranked list.\n\n" + self.note)
        else:
            yield say(self.note, part="method")
        yield Report(tables={f"ranking{self.facts.place.suffix}": self.file})

    def acceptance(self) -> list[str]:
        study, score = self.study, f"ranking[{literal(self._score)}]"
        of = "[:, POSITIVE]" if study.is_binary else "" if study.is_regression else ".max(axis=1)"
        is_unseen = (
            f"np.allclose({score}[train.index[checked]], blended{of}) and "
            f"np.allclose({score}[holdout.index], predicted{of})"
        )
        if self._is_one_day:
            is_unseen = (
                f"len(ranking) == {Audience(study).size} and not ranking.index.isin(train.index)"
                f".any() and np.allclose({score}[:100], "
                f"blend.predict_proba(snapshots.loc[ranking.index[:100]]){of})"
            )
        return [
            check(
                is_unseen,
                "Each score in the ranked list is from a model that never saw that row's target.",
            ),
            check(
                f"{score}.is_monotonic_decreasing and {is_named('ranking', study.source, study)}",
                "The ranked list is in order, and each score stands beside its own row's name.",
            ),
        ]

    @property
    def file(self) -> str:
        return f"results/ranking{self.facts.place.suffix}.csv"

    @property
    def note(self) -> str:
        study, audience = self.study, Audience(self.study)
        most = Reasons(self.facts).most if study.is_binary else 0
        size = audience.dated.at_risk if audience.dated else study.table.rows - audience.unlabelled
        reasons = (", with reasons" + f" for the top {most:,}" * (most < size)) * bool(most)
        if self._is_one_day:
            return (
                f"`{self.file}` ranks {audience.in_words}, by a model that learned only from "
                f"earlier days{reasons}."
            )
        which = f" that have a {study.target_name}" * bool(audience.unlabelled)
        is_sample = study.table.main.sample or (study.sample and not audience.lists_unsampled)
        return (
            f"`{self.file}` ranks {value('len(ranking)')} {audience.noun}{which}, each by a model "
            f"that never saw its target (out of fold, or in the holdout){reasons}."
            + " The earliest period has no such model, and is not in it."
            * (study.design.kind == "temporal")
            + " Only the sample is in it." * bool(is_sample)
            + " `row` counts the rows as they were loaded, from 1." * (not audience.identifiers())
        )

    @property
    def _is_one_day(self) -> bool:
        """Whether the day that was asked about is the holdout."""
        return bool(Audience(self.study).dated) and self.study.design.kind == "temporal"

    @property
    def _score(self) -> str:
        return "prediction" if self.study.is_regression else "probability"

    @property
    def _shown(self) -> list[str]:
        study = self.study
        guess = ["prediction"] * (study.outcome == "multiclass")
        return [
            Audience(study).heading(),
            *guess,
            self._score,
            "actual",
            *REASONS * study.is_binary,
        ]


def head(study: Study) -> str:
    """Who heads the list, if the decision is about the rows that have a target."""
    audience = Audience(study)
    is_asked = study.is_binary or study.spec.capacity
    if not (Ranking.id in study.facts.done and is_asked and audience.is_labelled):
        return ""
    if not study.beats_baseline:
        return ""
    if study.is_regression:
        return f"{leaders(study, 'ranking', 'prediction')} {top_amounts(study)}"
    if audience.dated:
        return leaders(study, "ranking", "probability")
    others = f'ranking[ranking["actual"] != {literal(study.shown_class)}]'
    return (
        f"{leaders(study, 'ranking', 'probability')} Of those where it is not "
        f"{markdown.code(study.shown_class)}, the highest are "
        f"{'rows ' * (not audience.identifiers())}"
        f"{value(f'{others}[{literal(audience.heading())}][:3].tolist()', 'code')}."
    )


def note(study: Study) -> str:
    return Ranking(study.facts).note if Ranking.id in study.facts.done else ""


def leaders(study: Study, table: str, score: str, rows: int = 3, is_test: bool = False) -> str:
    audience, top = Audience(study), f'{table}.sort_values("rank")'

    def leader(place: int) -> str:
        name = value(f"{top}[{literal(audience.heading(is_test))}].iloc[{place}]", "code")
        figure = f"{top}[{literal(score)}].iloc[{place}]"
        if study.is_regression:
            return f"{name} ({Ranking(study.facts).amount(figure, study.target)})"
        return f"{name} ({value(figure, '.0%')})"

    lead = f"**Most likely that {audience.case}**"
    if study.is_regression:
        lead = f"**Highest predicted {study.target_name}**"
    lead += ":" if audience.is_labelled and not audience.dated else f", of {audience.in_words}:"
    named = listing(map(leader, range(min(3, rows))))
    return f"{lead} {'rows ' * (not audience.identifiers(is_test))}{named}."


def top_amounts(study: Study) -> str:
    audience, amount = Audience(study), Ranking(study.facts).amount
    rows = f"max(1, round({literal(audience.share)} * len(holdout)))"
    top = amount(f"y_holdout[np.argsort(-predicted)[:{rows}]].mean()", study.target)
    return (
        f"`act` marks {audience.top}. On the "
        f"holdout, the same share of the top averages {top}, against "
        f"{amount('y_holdout.mean()', study.target)} for all."
    )


def is_named(table: str, source: str, study: Study, is_test: bool = False) -> str:
    """Whether a list's first identifier is that of the row in `source` with its index."""
    audience = Audience(study)
    listed = f"{table}[{literal(audience.heading(is_test))}]"
    if not (columns := audience.identifiers(is_test)):
        return f"({listed} == {table}.index + 1).all()"
    return f"{listed}.equals({source}[{literal(columns[0])}].loc[{table}.index])"
