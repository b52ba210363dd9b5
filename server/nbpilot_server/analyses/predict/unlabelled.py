"""Predicts the rows that have no target."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.spreadsheets import FORMULA, has_formula
from nbpilot_server.analyses.step import cell, say, section, value, warn
from nbpilot_server.table import file_name


class TestFile(ModelStep):
    id = "predict"
    title = "Predict the test file"
    why = "It has no target, so it cannot be scored."

    def work(self) -> Iterator[Action]:
        study, file = self.study, self.study.unlabelled_file
        assert file
        identifier = next((name for name in study.identifiers if file.column(name)), None)
        may_be_formula = has_formula(study.class_counts) or (
            identifier and study.is_text(identifier)
        )
        yield section("Predictions for the test file")
        yield from cell(
            "predict/unlabelled",
            not study.is_regression and study.kind,
            identifier and "identifier",
            may_be_formula and "formulas",
            reading=Source(file.load_code.strip()),
            variable=Source(file.variable),
            identifier=identifier,
            formula=FORMULA,
            file=_predictions_file(study),
        )
        yield say(test_file_note(study))
        if study.spec.where:
            yield from warn(
                f"Every row of the test file has a prediction, but the model is only for "
                f"those where {conditions.describe(study.spec.where)}."
            )

    def acceptance(self) -> list[str]:
        file = self.study.unlabelled_file
        assert file
        return [f'len(pd.read_csv("{_predictions_file(self.study)}")) == {file.rows}']


def _predictions_file(study: Study) -> str:
    return f"predictions{study.facts.place.suffix}.csv"


def test_file_note(study: Study) -> str:
    assert study.unlabelled_file
    return (
        f"Predictions for the {value('len(predictions)')} rows of "
        f"{markdown.code(file_name(study.unlabelled_file))} are in `{_predictions_file(study)}`."
    )
