"""Gives each warning one place: above the answer, beside it, or with the data."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from nbpilot_client.export.report.columns import own_code
from nbpilot_client.export.report.model import Answer, Block, Items, Text, texts_in, words
from nbpilot_client.export.report.prose import sentence
from nbpilot_client.store import outdated
from nbpilot_client.store.changes import OF_REPLAY, kept_dates
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.criteria import quoted
from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.result import Result

_LEAD_IN = re.compile(r"^ (note|caution)(?= )")


class Cautions:
    def __init__(self, ledger: Ledger, result: Result, answers: list[Answer]) -> None:
        """Adds to the answers' risks what they do not say yet."""
        self.notices = [*_of_the_run(ledger, result)]
        self.on_reading: list[Text] = []
        harmless = [words(sentence(w)) for f in ledger.files_as_read for w in _about_units(f)]
        for answer in answers:
            answer.risks = [r for r in answer.risks if not any(h in words(r) for h in harmless)]
        first, *others = [answer.risks for answer in answers] or [[]]
        self.general = [risk for risk in first if others and all(risk in each for each in others)]
        """Risks that belong to no one answer."""
        for answer in answers:
            answer.risks = [*dict.fromkeys(r for r in answer.risks if r not in self.general)]
        said = [*self.notices, *self.general]
        said += [text for each in answers for text in [*each.risks, *texts_in(each.blocks)]]
        self._said = [*map(words, said)]
        grave, aside = _grave(ledger), _beside_the_point(ledger)
        cells = ledger.draft.cells.values()
        steps = {w: cell.step for cell in cells if cell.findings for w in cell.findings.warnings}
        for warning in result.warnings:
            text = sentence(warning)
            if warning in grave:
                self.notices += [sentence(warning, "notice", "⚠")] * self._is_new(text)
            elif self._is_new(text):
                text = sentence(_with_its_files(warning, ledger.files_as_read))
                own = (each.risks for each in answers if steps.get(warning) in each.steps)
                (self.on_reading if warning in aside else next(own, self.general)).append(text)

    def without_repeats(self, blocks: list[Block]) -> list[Block]:
        """Without the paragraphs and items that the first screen or a warning has said."""
        kept: list[Block] = []
        for block in blocks:
            if isinstance(block, Items):
                if items := [item for item in block.items if not self._is_said(item)]:
                    kept.append(replace(block, items=items))
                elif kept and isinstance(kept[-1], Text) and str(kept[-1]).endswith(":"):
                    kept.pop()
            elif not (isinstance(block, Text) and block.tone == "plain" and self._is_said(block)):
                kept.append(block)
        return kept

    def _is_said(self, text: Text) -> bool:
        own = _LEAD_IN.sub("", words(text))
        is_a_sentence = own.count(" ") > 4
        return any(own == said or (is_a_sentence and own in said) for said in self._said)

    def _is_new(self, text: Text) -> bool:
        """From now on it is not."""
        is_new = not self._is_said(text)
        self._said.append(words(text))
        return is_new


def _of_the_run(ledger: Ledger, result: Result) -> Iterator[Text]:
    if not ledger.is_finished:
        asked = result.clarification.question if result.clarification else ""
        cause = str(sentence(asked or result.message.partition("\n")[0]))
        yield sentence(cause, "notice", "This run did not complete.")
    for check in result.criteria:
        if not (check.passed or check.superseded):
            step = outdated.title_of_step(ledger, check.step)
            said = f"In the step “{step}”, {quoted(check.expression)} does not hold."
            yield sentence(said, "notice", "A check failed.")
    if (verdict := ledger.verdict) and not verdict.passed:
        yield sentence(f"on {verdict.at}. {verdict.message}", "notice", "Failed verification")


def _grave(ledger: Ledger) -> set[str]:
    """Those which say that the words may not fit the figures."""
    replayed = ledger.draft.cells.get(f"{OF_REPLAY}warning")
    of_replay = replayed.findings.warnings if replayed and replayed.findings else []
    return {*kept_dates(ledger), *outdated.cautions(ledger), *outdated.skips(ledger), *of_replay}


def _with_its_files(warning: str, files: list[FileProfile]) -> str:
    paths = dict.fromkeys(file.path for file in files if warning in file.warnings)
    names = [f"`{PurePosixPath(path).name}`" for path in paths]
    return f"{', '.join(names)}: {warning}" if 0 < len(names) < len(files) else warning


def _about_units(file: FileProfile) -> list[str]:
    """Of a single unit, which the report puts back."""
    units = {c.name: c.spelling.unit for c in file.columns if c.spelling and c.spelling.unit}
    starts = tuple(f"Column {name!r}: {unit!r} was removed" for name, unit in units.items())
    return [warning for warning in file.warnings if warning.startswith(starts)]


def _beside_the_point(ledger: Ledger) -> set[str]:
    """The reader's warnings that the answer does not rest on.

    A built-in summary lists those that it does. Other code rests on the columns that it names,
    and a model on all of them.
    """
    draft, files = ledger.draft, ledger.files_as_read
    if draft.is_all_sections and not draft.is_altered and not ledger.is_rerun:
        return {warning for file in files for warning in file.warnings}
    code, task = own_code(ledger), draft.findings.task
    is_narrow = task is not None and task.kind == "question"
    unused = [c.name for file in files for c in file.columns if is_narrow and c.name not in code]
    starts = tuple(f"Column {name!r}" for name in unused)
    return {w for f in files for w in f.warnings if w.startswith(starts) or w in _about_units(f)}
