"""Columns that the load code adds for what one dtype cannot hold. They are not data."""

from collections.abc import Container
from dataclasses import dataclass

from nbpilot_client.intake.code import Conversion, Script, literal
from nbpilot_client.intake.columns.finding import Finding, distinct
from nbpilot_client.intake.errors import counted, listed

_INSTANTS = '{instants} = ({clock} - pd.to_timedelta(minutes_ahead, "min")).dt.tz_localize("UTC")'


@dataclass(frozen=True)
class Companions:
    written: str | None = None
    """The name of the one that keeps the cells as text."""
    instants: str | None = None
    """The name of the one that has the times in UTC."""

    @classmethod
    def of(cls, name: str, finding: Finding, taken: Container[str]) -> "Companions":
        def named(what: str) -> str:
            fresh = f"{name} ({what})"
            while fresh in taken:
                fresh += "_"
            return fresh

        written = named("as written") if finding.spelling.keeps_text else None
        return cls(written, named("UTC") if finding.offsets else None)

    @property
    def dtypes(self) -> dict[str, str]:
        both = {self.written: "str", self.instants: "datetime64[us, UTC]"}
        return {name: dtype for name, dtype in both.items() if name}

    def convert(
        self, script: Script, name: str, finding: Finding, tidying: str, conversion: Conversion
    ) -> None:
        """Converts the column, and makes its companions from the text that this replaces."""
        subject = f"df[{literal(name)}]"
        if tidying:
            script.convert({name: Conversion(tidying)})
        if self.written:
            script.run(f"df[{literal(self.written)}] = {subject}")
        if self.instants and finding.offsets:
            script.run(f"minutes_ahead = {finding.offsets.source(subject)}")
        script.convert({name: conversion})
        if self.instants:
            script.run(_INSTANTS.format(instants=f"df[{literal(self.instants)}]", clock=subject))

    def notes(self, name: str, finding: Finding, are_all_counted: bool) -> list[str]:
        notes = []
        if finding.failed is not None:
            kinds = {"number": "a number", "datetime": "a date", "boolean": "true or false"}
            fate = "Such cells became missing"
            if self.written:
                fate = (
                    f"Calculations leave such cells out, and {self.written!r} keeps what they said"
                )
            notes.append(
                f"Column {name!r}: {'at least ' * (not are_all_counted)}"
                f"{counted(len(finding.failed), 'value')} could not be read as "
                f"{kinds[finding.spelling.holds]}: {listed(distinct(finding.failed).tolist())}. "
                f"{fate}."
            )
        elif self.written:
            notes.append(f"Column {name!r}: {self.written!r} keeps its cells as text.")
        if self.instants:
            notes.append(
                f"Column {name!r} has times with different offsets. It keeps the clock as written, "
                f"and {self.instants!r} has the instants; a time with no offset counts as UTC."
            )
        return notes
