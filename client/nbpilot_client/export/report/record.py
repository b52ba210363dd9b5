"""What the report says in its own words, from the run's record rather than from its prose."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path, PurePosixPath

from nbpilot_client.export.folder import is_own_file
from nbpilot_client.export.grids import Grid, saved_rows, unguarded
from nbpilot_client.export.ipynb import built_in_parts
from nbpilot_client.export.report.model import Block, Figure, Items, Table, Text, Topic
from nbpilot_client.export.report.prose import sentence
from nbpilot_client.export.report.tables import MOST_ROWS, Tidier
from nbpilot_client.store import outdated
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.work import Talk
from nbpilot_protocols.criteria import expression_of, sentence_of
from nbpilot_protocols.goals import METRICS, Goal
from nbpilot_protocols.markdown import significant
from nbpilot_protocols.result import Criterion, Result
from nbpilot_protocols.units import unit_of, with_unit

_AUTHORS = {"builtin": "nbpilot's built-in engine, with no language model", "claude": "Claude"}
_IN_TARGETS_UNIT = ("rmse", "mae")
_PERCENTAGES = ("mape", "accuracy", "balanced_accuracy", "precision", "recall")


def follow_ups(ledger: Ledger) -> list[Talk]:
    """Those that led to this version. Restoring an earlier one leaves the later ones behind."""
    talks = {talk.version: talk for talk in ledger.talks}
    paths: list[list[Talk]] = []
    cells = [version.draft.cells for version in ledger.versions]
    for at, own in enumerate([*cells, ledger.draft.cells]):
        if own in cells[:at]:
            paths.append(paths[cells.index(own)])
        else:
            paths.append([*(paths[-1] if paths else []), *filter(None, [talks.get(at + 1)])])
    return paths[-1]


def goals(ledger: Ledger, result: Result, tidier: Tidier) -> Iterator[Text]:
    for goal, measured in zip(ledger.run.goals, result.goals, strict=True):
        if measured.value is not None:
            figure = _score(goal.metric, measured.value, result, tidier, goal)
            lead = f"Goal {'met' if measured.met else 'missed'}:"
            said = f"{goal.text}. On rows that the model had not seen it is {figure}."
            yield sentence(said, "passed" if measured.met else "missed", lead)


def verdicts(ledger: Ledger, result: Result) -> Iterator[Text]:
    if total := len(result.criteria):
        passed = sum(check.passed for check in result.criteria)
        said = f"{passed} of {_counted(total, 'check')} of the work passed."
        yield sentence(said, "passed" if passed == total else "missed")
    if (verdict := ledger.verdict) and verdict.passed:
        yield sentence(f"on {verdict.at}. {verdict.message}", "passed", "Verified")


def scores(result: Result, tidier: Tidier) -> Figure:
    names = [METRICS[name].label if name in METRICS else name for name in result.metrics]
    shown = [_score(name, value, result, tidier) for name, value in result.metrics.items()]
    header = ["Measure", "Score"]
    exact = [*map(list, zip(names, map(repr, result.metrics.values()), strict=True))]
    rows = [*map(list, zip(names, shown, strict=True))]
    table = Table(header, rows, [False, True], 1, "", Grid(header, exact))
    return Figure(
        sentence("How the model scores on rows that it had not seen.", "caption"), [table]
    )


def saved_table(folder: Path, path: str, tidier: Tidier) -> Iterator[Block]:
    if not is_own_file(folder, path):
        return
    rows = saved_rows(folder, path)
    header, *first = [[*map(unguarded, row)] for row in islice(rows, MOST_ROWS + 1)] or [[]]
    first = [row for row in first if len(row) == len(header)]
    if table := tidier.table(Grid(header, first, more=sum(1 for _ in rows))):
        yield Figure(
            sentence(f"The table `{PurePosixPath(path).stem}`.", "caption"),
            [replace(table, source=None)],
        )


def files(ledger: Ledger) -> Iterator[Block]:
    for file in ledger.files_as_read:
        size = f"{_counted(file.rows, 'row')} and {_counted(len(file.columns), 'column')}"
        sample = file.sample and f" A random sample of {file.sample.rows:,} rows was loaded."
        yield sentence(f"`{PurePosixPath(file.path).name}` holds {size}.{sample or ''}")


def exclusions(result: Result) -> Topic:
    items = [sentence(f"`{name}` ({why})") for name, why in result.excluded_columns.items()]
    return Topic("Columns that were left out", [Items(items)] if items else [])


def authorship(ledger: Ledger, result: Result) -> Topic:
    author = _AUTHORS.get(result.engine, "a planning server")
    said = [f"The analysis was written by {author}."]
    if built_in := built_in_parts(ledger):
        said.append(f"{built_in} Claude chose their settings, and wrote the rest.")
    if result.engine == "builtin" and ledger.draft.is_altered:
        said.append("It was changed afterwards.")
    if calls := result.usage.model_calls:
        said.append(f"It took {_counted(calls, 'model call')}, US$ {result.usage.cost_usd:.2f}.")
    if result.engine == "claude" and ledger.run.options.share == "schema":
        said.append("Claude saw the columns' names and types, and none of the values or results.")
    said.append("The code is in the notebook that goes with this report.")
    return Topic("Who did the work", [sentence(" ".join(said))] if ledger.draft.code_ids else [])


def checks(ledger: Ledger, result: Result) -> Topic:
    items: list[Text] = []
    for step, own in groupby(result.criteria, lambda check: check.step):
        items += _checks_of(outdated.title_of_step(ledger, step), [*own])
    opening = sentence("Code tested each of these as the analysis ran.")
    return Topic("Checks", [opening, Items([*dict.fromkeys(items)])] if items else [])


def provenance(ledger: Ledger) -> Topic:
    assert ledger.ended
    said = [f"`{path}`: SHA-256 {digest}" for path, digest in ledger.started.inputs.items()]
    used, verdict = ledger.ended.environment, ledger.verdict
    versions = {
        "Run": used,
        "Verified": verdict and verdict.environment != used and verdict.environment,
    }
    said += [
        f"{verb} with {', '.join(f'{name} {version}' for name, version in each.items())}."
        for verb, each in versions.items()
        if each
    ]
    return Topic("Files and software", [sentence(each, "aside") for each in said])


def _checks_of(title: str, own: list[Criterion]) -> Iterator[Text]:
    wordless = [check for check in own if check.passed and not sentence_of(check.expression)]
    for check in own:
        said = sentence_of(check.expression) or f"`{expression_of(check.expression)}`"
        if check.superseded:
            yield sentence(said, "missed", "Failed, and was then replaced:")
        elif not check.passed:
            yield sentence(said, "missed", "Failed:")
        elif check not in wordless:
            yield sentence(said, "passed")
    if wordless:
        count = _counted(len(wordless), "check")
        yield sentence(
            f"The step “{title}” passed {count}, which the notebook gives as code.", "passed"
        )


def _score(
    metric: str, value: float, result: Result, tidier: Tidier, goal: Goal | None = None
) -> str:
    """With more digits if fewer would seem to give the goal another verdict."""

    def is_fair(digits: int) -> bool:
        return not goal or goal.is_met(float(f"{value:.{digits}g}")) == goal.is_met(value)

    digits = next(filter(is_fair, range(3, 17)), 17)
    if metric in _PERCENTAGES:
        return f"{significant(100 * value, digits)}%"
    target = tidier.columns.get((result.task and result.task.target) or "")
    unit = unit_of(target) if target and metric in _IN_TARGETS_UNIT else ""
    return with_unit(
        significant(value, digits) if goal or abs(value) < 1000 else f"{value:,.0f}", unit
    )


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
