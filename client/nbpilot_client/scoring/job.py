"""One application of a run's model, from what was given to blocks of predictions."""

import os
from collections.abc import Generator, Iterator
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from nbpilot_client import intake
from nbpilot_client.errors import InputError
from nbpilot_client.given import Given, Item
from nbpilot_client.scoring.models import Model, ModelFailed, Outline, opened
from nbpilot_client.scoring.roles import roles_of
from nbpilot_client.scoring.rows import Scoring
from nbpilot_client.scoring.tables import tables_for
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.profile import FileProfile


class Job:
    def __init__(
        self, ledger: Ledger, folder: Path, model_file: Path, given: Given, as_of: str | date | None
    ) -> None:
        self._ledger, self._folder, self._model_file = ledger, folder, model_file
        self._given, self._as_of = given, as_of
        self.warnings: list[str] = []
        """Complete once the last block has been taken."""
        self.row_for_row: Item | None = None
        """What was given, if each of its rows has one prediction."""

    def blocks(self) -> Generator[pd.DataFrame, None, None]:
        with (
            opened(self._ledger, self._folder, self._model_file) as (model, self.warnings),
            TemporaryDirectory(prefix="nbpilot-") as scratch,
        ):
            try:
                yield from self._scored(model, Path(scratch))
            except (intake.IntakeError, InputError) as error:
                raise InputError(str(error).replace(scratch + os.sep, "")) from None
            except ModelFailed as cause:
                raise InputError(f"the model cannot take these rows: {cause}") from None

    def _scored(self, model: Model, scratch: Path) -> Iterator[pd.DataFrame]:
        outline, dated = model.outline, _dated(model.outline, self._as_of)
        roles = roles_of(outline, self._ledger.run.files)
        tables = tables_for(outline, roles, self._given, self._folder, scratch)
        self.row_for_row = None if outline.entity else tables.first_item
        model.hold(tables.others | dated)
        scoring = Scoring(model, roles[0].columns, self._identifiers(roles[0].trained_on))
        yield from scoring.predictions(tables.first)
        said = " ".join(scoring.doubts)
        surprises = [text for name, text in tables.surprises if repr(name) not in said]
        self.warnings += dict.fromkeys([*scoring.doubts, *tables.warnings, *surprises])
        if outline.scope:
            self.warnings.append(
                f"Every row has a prediction, but the model is only for {outline.scope}."
            )

    def _identifiers(self, trained_on: FileProfile) -> list[str]:
        reasons = self._ledger.findings.excluded_columns
        return [
            column.name
            for column in trained_on.columns
            if column.kind == "identifier" or reasons.get(column.name, "").startswith("identifier")
            if not column.is_origin
        ]


def _dated(outline: Outline, as_of: str | date | None) -> dict[str, str]:
    if not outline.is_dated:
        if as_of is not None:
            raise InputError("--as-of: this model takes each row as it stands, and no date")
        return {}
    if as_of is None:
        raise InputError("give --as-of, the date from which the model is to look ahead")
    try:
        day = date.fromisoformat(as_of.strip()) if isinstance(as_of, str) else as_of
        return {"as_of": date(day.year, day.month, day.day).isoformat()}
    except (ValueError, TypeError, AttributeError):
        raise InputError(f"--as-of: expected a date such as 2024-09-30, not {as_of!r}") from None
