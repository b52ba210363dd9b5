"""What each tool takes. An agent reads these docstrings and descriptions."""

import json
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator
from typing_extensions import Self

from nbpilot_protocols.profile import ColumnKind
from nbpilot_protocols.specs import KINDS, MOST_SPECS, Strict
from nbpilot_protocols.specs.base import require

MAX_PLOTS = 4


def _parsed(given: Any) -> Any:
    """Some agents send an object or a list as its JSON."""
    return json.loads(given) if isinstance(given, str) and given.lstrip()[:1] in [*"{["] else given


def _listed(given: Any) -> Any:
    return given if isinstance(given := _parsed(given), list) else [given]


def _spec_schema(with_examples: bool) -> dict[str, Any]:
    """An outline, as the whole schema would take 10,000 tokens of every conversation."""
    schemas = [spec.model_json_schema() for spec in KINDS.values()]
    lines = [f"{each['description']} {json.dumps(each['examples'][0])}" for each in schemas]
    one = {
        "type": "object",
        "properties": {"kind": {"type": "string", "enum": list(KINDS)}},
        "required": ["kind"],
        "additionalProperties": True,
    }
    about = (
        "What to do, as an object, or a list of them for several sections. Each kind takes `where` "
        "to select rows, and has more fields than an example shows: see `list_analyses`."
    )
    many = {"type": "array", "items": one, "maxItems": MOST_SPECS}
    return {"anyOf": [one, many], "description": "\n".join([about, *lines * with_examples])}


Names = Annotated[list[str], BeforeValidator(_listed)]
Specs = Annotated[list[dict[str, Any]], BeforeValidator(_listed)]
RunName = Annotated[str, Field(min_length=1, description="The `run` of an earlier reply.")]
_DATA = (
    "Files under the server's folders: CSV, Excel, JSON, Parquet, Stata, SPSS, SAS, SQLite or "
    "DuckDB; or the name of one of its databases. Several files are stacked or joined."
)


class Call(Strict):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value is not None}


class Reading(Call):
    """The arguments of `service` that say how data is read."""

    table: Names = Field([], description="Of a database: the tables to use.")
    query: str = Field("", description="Of a database: a SELECT, in place of `table`.")
    sheet: Names = Field([], description="Of a workbook: the sheets to use.")
    separator: str = Field("", description="Only if it was misread. So too for what follows.")
    encoding: str = ""
    decimal: Literal[".", ","] | None = None
    header_row: int | None = Field(None, ge=0, description="The first is 1; 0 is no header.")
    layout: Literal["plain", "report"] | None = Field(
        None, description="`plain` keeps every row; `report` takes out subtotals and fills labels."
    )
    column_kind: dict[str, ColumnKind] = Field({}, description="By column.")
    date_format: dict[str, str] = Field({}, description="By column, such as `%d/%m/%Y`.")

    def reading(self) -> dict[str, Any]:
        return self.model_dump(include=set(Reading.model_fields), exclude_defaults=True)


class Profile(Reading):
    """Read data as an analysis would, and describe it: its rows, each column's kind, gaps, range
    and commonest values, and what was noticed while reading. Call it first, for the names and
    labels that a spec needs."""

    data: Names = Field(min_length=1, description=_DATA)
    columns: Names = Field([], description="Describe only these, with more of their values.")


class ListAnalyses(Call):
    """List the kinds of analysis, each with an example of its spec. With `kind`, give the JSON
    Schema of that spec, with every field explained."""

    kind: Annotated[str, WithJsonSchema({"type": "string", "enum": list(KINDS)})] = ""


class RunAnalysis(Reading):
    """Analyse `data`, as a `spec` says or as a `problem` in words does. This writes a Jupyter
    notebook, runs it, checks its claims by code, and replies with the answer, its warnings,
    estimates, tables and plots. A spec is exact, so prefer one. Words are read by rules, with no
    language model: check how they were read, in `details` and `specs`.

    If `status` is `needs_input`, call this again with `run` and your `answer` to the question (or
    a `spec`). With `run` alone, it resumes a run that was cancelled or failed. A run takes from
    seconds to a few minutes."""

    data: Names = Field([], description=_DATA)
    spec: Annotated[Specs, WithJsonSchema(_spec_schema(with_examples=True))] = []
    problem: str = Field("", description="Such as: forecast sales for the next 6 months")
    run: str = Field("", description="To go on with an earlier run, in place of `data`.")
    answer: str = Field("", description="With `run`: the answer to its question.")
    seed: int | None = Field(None, ge=0)
    time_budget: float | None = Field(None, gt=0, description="Seconds; sizes a search for models.")

    @model_validator(mode="after")
    def _starts_or_goes_on(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys()
        if self.run:
            surplus = ", ".join(sorted(given - {"run", "answer", "spec"}))
            require(not surplus, f"a `run` that has begun takes no {surplus}")
            require(not (self.answer and self.spec), "give an `answer` or a `spec`, not both")
        else:
            require(not self.answer, "an `answer` needs the `run` that asked")
            require(self.data, "give `data`, or a `run` to go on with")
            require(self.spec or self.problem, "give a `spec`, or a `problem` in words")
            require(not (self.spec and self.problem), "give a `spec` or a `problem`, not both")
        return self


class Ask(Call):
    """Follow up a finished run, in its notebook. A `message` asks a further question of the data,
    changes the last one ("now 12 months", "by region instead"), or looks up a term. A `spec` adds
    exactly that analysis. If `changed` is false, nothing was computed: `reply` says why, or quotes
    what a search found."""

    run: RunName
    message: str = ""
    spec: Annotated[Specs, WithJsonSchema(_spec_schema(with_examples=False))] = []

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        require(bool(self.message) != bool(self.spec), "give either a `message` or a `spec`")
        return self


class Verify(Call):
    """Check that a finished run's notebook, data and results are unchanged, and that a fresh kernel
    gives the same again. It takes about as long as the run did."""

    run: RunName


class GetRun(Call):
    """Read a run's results again, and run nothing. Name `plots`, a `table` or the `notebook` to get
    only that. With no `run`, list the latest runs, such as one whose call timed out."""

    run: str = Field("", description="The `run` of an earlier reply.")
    plots: Annotated[list[int], BeforeValidator(_listed)] = Field(
        [], max_length=MAX_PLOTS, description="Their numbers in `plots`."
    )
    table: str = Field("", description="Its name in `tables`.")
    notebook: bool = Field(False, description="The cells, with their outputs as text.")
    start: int = Field(0, ge=0, description="The first row of `table`, or cell of `notebook`.")

    @model_validator(mode="after")
    def _one_part(self) -> Self:
        parts = [part for part in (self.plots, self.table, self.notebook) if part]
        require(len(parts) <= 1, "give only one of `plots`, `table` and `notebook`")
        require(self.run or not parts, "give the `run`")
        require(self.table or self.notebook or not self.start, "`start` is of a table or notebook")
        return self


class Export(Call):
    """Write a finished run's report for Word, or its result tables as an Excel workbook."""

    run: RunName
    format: Literal["docx", "xlsx"]
