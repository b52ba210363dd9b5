"""Predicts the rows that have no target: those of the table, and those of a test file."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.predict import ranking, stakes
from nbpilot_server.analyses.predict.audience import Audience
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.spreadsheets import FORMULA
from nbpilot_server.analyses.step import Work, caption, cell, check, say, section, value, warn
from nbpilot_server.table import file_name


class Scoring(ModelStep):
    part = "findings"
    variable: str
    is_test = False

    @property
    def keeps(self) -> Sequence[str]:  # type: ignore[override]
        return [] if Audience(self.study).history else ["doubted"]

    @property
    @abstractmethod
    def rows(self) -> Source: ...

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    @abstractmethod
    def file(self) -> str: ...

    @property
    @abstractmethod
    def which(self) -> str:
        """To follow "the 12 rows"."""

    def work(self) -> Iterator[Action]:
        study, audience, file = self.study, Audience(self.study), self.study.unlabelled_file
        has_reasons, guards = ranking.Reasons.id in self.facts.done, audience.may_hold_formula
        shown = [audience.heading(self.is_test), self._score, *ranking.REASONS * has_reasons]
        top = f'{self.variable}.set_index("rank").sort_index()[{literal(shown)}].head(10)'
        if self._is_ranked and ranking.Ranking.id not in self.facts.done:
            yield section("The ranked list")
        yield from cell(
            "predict/unlabelled",
            self.is_test and "test_file",
            "made" if audience.history else "given",
            study.kind,
            "intervals" in self.facts.done and not self.is_test and "intervals",
            has_reasons and "reasons",
            study.is_regression and study.spec.capacity and "capacity",
            self._is_ranked and not self.is_test and "sorted",
            guards and "formulas",
            reading=Source(file.load_code.strip() if file else ""),
            rows=self.rows,
            # The saved model of a history takes the raw tables, and not these rows.
            method=Source(f"model.{'blend.' * bool(audience.history)}{self._method}"),
            named=audience.named(self.is_test),
            from_list=["rank", *["act"] * stakes.is_stated(study.spec), *ranking.REASONS],
            share=study.spec.capacity and audience.share,
            formula=FORMULA,
            sheet=Source("sheet" if guards else "scored"),
            file=self.file,
            variable=Source(self.variable),
            preview=Source(top if self._is_ranked else f"{self.variable}.head()"),
        )
        if self._heads_the_summary:
            yield caption(f"The top of the list of those {self.which}.\n\n{self.note}")
        else:
            yield say(self.note, part="notebook")

    def follow_ups(self) -> list[Work]:
        return [self._doubt]

    def acceptance(self) -> list[str]:
        study, table = self.study, self.variable
        column = (
            "" if study.is_regression else f"[:, CLASSES.get_loc({literal(study.shown_class)})]"
        )
        return [
            check(
                f'len(pd.read_csv("{self.file}")) == len({table}) == len({self.rows}) and '
                f"{ranking.is_named(table, self.rows, study, self.is_test)}",
                f"Every row {self.which} has a prediction, beside its own name.",
            ),
            check(
                f"np.allclose({table}[{literal(self._score)}][:100], model.blend.{self._method}"
                f"({self.rows}.loc[{table}.index[:100]]){column})",
                "Those predictions are the saved model's.",
            ),
        ]

    def head(self) -> str:
        """Who heads the list, if the decision is about these rows."""
        if not self._heads_the_summary:
            return ""
        study = self.study
        leaders = ranking.leaders(study, self.variable, self._score, self.size, self.is_test)
        judged = [ranking.top_amounts(study)] if study.is_regression else []
        return " ".join([leaders, *judged])

    def _doubt(self) -> Iterator[Action]:
        for index in range(len(self.facts.kept.get("doubted", []))):
            yield from warn(f"In the rows {self.which}: {value(f'doubted[{index}]')}")

    @property
    def _method(self) -> str:
        return "predict" if self.study.is_regression else "predict_proba"

    @property
    def _score(self) -> str:
        return "prediction" if self.study.is_regression else f"proba_{self.study.shown_class}"

    @property
    def _is_ranked(self) -> bool:
        is_by_amount = self.study.is_regression and self.study.spec.capacity
        return bool(is_by_amount or ranking.Reasons.id in self.facts.done)

    @property
    def _heads_the_summary(self) -> bool:
        is_audience = self.is_test or Audience(self.study).is_unlabelled
        return is_audience and self._is_ranked and self.study.beats_baseline

    @property
    def note(self) -> str:
        reasons = ""
        if ranking.Reasons.id in self.facts.done:
            most = ranking.Reasons(self.facts).most
            reasons = ", with ranks and reasons" + f" (for the top {most:,})" * (most < self.size)
        rows = "1 row" if self.size == 1 else f"{self.size:,} {Audience(self.study).noun}"
        return f"`{self.file}` has predictions for the {rows} {self.which}{reasons}."


class Unlabelled(Scoring):
    id = "unlabelled"
    title = "Predict the rows whose target is empty"
    why = "They taught the model nothing, but may be the very rows that it is wanted for."
    variable = "unlabelled"

    def is_needed(self) -> bool:
        return self.size > 0

    def work(self) -> Iterator[Action]:
        yield from super().work()
        yield Report(tables={self._table: self.file})

    @property
    def rows(self) -> Source:
        return Source(f"{self.study.source}.loc[lambda rows: rows[TARGET].isna()]")

    @property
    def size(self) -> int:
        return Audience(self.study).unlabelled

    @property
    def file(self) -> str:
        return f"results/{self._table}.csv"

    @property
    def _table(self) -> str:
        return ("ranking" if Audience(self.study).dated else "unlabelled") + self.facts.place.suffix

    @property
    def which(self) -> str:
        if dated := Audience(self.study).dated:
            return f"at risk on {dated.as_of}"
        return f"with no {self.study.target_name}"


class TestFile(Scoring):
    id = "predict"
    title = "Predict the test file"
    why = "It has no target, so it cannot be scored."
    variable = "predictions"
    is_test = True

    def work(self) -> Iterator[Action]:
        yield from super().work()
        if where := self.study.spec.where:
            yield from warn(
                f"Every row of the test file has a prediction, but the model is only for "
                f"those where {conditions.describe(where)}."
            )

    @property
    def rows(self) -> Source:
        file = self.study.unlabelled_file
        assert file
        joins = self.facts.table.having("lookup")
        return Source(f"add_lookups({file.variable})" if joins else file.variable)

    @property
    def size(self) -> int:
        assert self.study.unlabelled_file
        return self.study.unlabelled_file.rows

    @property
    def file(self) -> str:
        return f"predictions{self.facts.place.suffix}.csv"

    @property
    def which(self) -> str:
        assert self.study.unlabelled_file
        return f"of {markdown.code(file_name(self.study.unlabelled_file))}"


def done(study: Study) -> list[Scoring]:
    return [step for step in (TestFile(study.facts), Unlabelled(study.facts)) if step.has_run]
