"""Specs: what an analysis is asked to do. Prose, flags, `--spec` and forms all end in one.

>>> read_specs({"kind": "query", "measures": [{"aggregate": "sum", "column": "revenue"}],
...             "by": ["region"]})[0].wire()
{'kind': 'query', 'measures': [{'aggregate': 'sum', 'column': 'revenue'}], \
'by': [{'column': 'region'}]}
"""

from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.wire import ProtocolError, Sparse, Wire, explain

MOST_SPECS = 12

T = TypeVar("T")
Maybe = Annotated[T | None, Field(exclude_if=lambda value: value is None)]

Value = bool | int | Annotated[float, Field(allow_inf_nan=False)] | str
Comparison = Literal["==", "!=", "<", "<=", ">", ">="]
Op = Literal[Comparison, "in", "not_in", "between", "contains", "missing", "not_missing"]
Period = Literal["hour", "day", "week", "month", "quarter", "year"]
DatePart = Literal["hour", "weekday", "day", "month", "quarter"]
Aggregate = Literal["count", "distinct", "sum", "mean", "median", "min", "max", "std", "quantile"]
Topic = Literal["missing", "outliers", "segments", "columns", "relation", "trend", "distribution"]


class Strict(Wire):
    """A misspelt field is an error: ignoring it would answer another question."""

    model_config = ConfigDict(extra="forbid")


def _require(holds: object, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)


class Condition(Strict):
    """A test of each row. A missing value passes only `missing`, `!=` and `not_in`."""

    column: str
    op: Op = "=="
    value: Maybe[Value | list[Value]] = Field(
        None,
        description="A list for `in` and `not_in`; both ends, included, for `between`. A date is "
        "ISO text, and without a time stands for its whole day. `contains` ignores letter case.",
    )
    part: Maybe[Literal[DatePart, "year"]] = Field(
        None, description="Test this part of a date, as a number. Monday and January are 1."
    )

    @model_validator(mode="after")
    def _value_suits_op(self) -> Self:
        if self.op in ("missing", "not_missing"):
            _require(self.value is None, f"`{self.op}` takes no value")
        elif self.op == "between":
            _require(
                isinstance(self.value, list) and len(self.value) == 2, "`between` takes two values"
            )
        elif self.op in ("in", "not_in"):
            _require(
                isinstance(self.value, list) and self.value, f"`{self.op}` takes a list of values"
            )
        else:
            _require(isinstance(self.value, int | float | str), f"`{self.op}` takes one value")
        return self

    @property
    def values(self) -> list[Value]:
        if isinstance(self.value, list):
            return self.value
        return [] if self.value is None else [self.value]


class BaseSpec(Strict):
    kind: str
    where: Sparse[list[Condition]] = Field([], description="Use the rows that pass all of these.")


class Predict(BaseSpec):
    """What will a row's value be? Builds, tests and saves a model."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"kind": "predict", "target": "churned", "exclude": ["postcode"]}]
        }
    )

    kind: Literal["predict"] = "predict"
    target: str = Field(description="The column to predict.")
    features: Sparse[list[str]] = Field([], description="Predict from these columns alone.")
    exclude: Sparse[list[str]] = Field([], description="Columns to leave out.")
    keep: Sparse[list[str]] = Field(
        [], description="Columns to use even if they look like identifiers or leaks."
    )
    task: Maybe[Literal["regression", "classification"]] = None
    metric: Maybe[str] = Field(None, description="What ranks the models.", examples=[*METRICS])
    split: Maybe[Annotated[str, Field(pattern=r"^(random|(grouped|temporal):[\s\S]+)$")]] = Field(
        None, description="`random`, `grouped:COLUMN` or `temporal:COLUMN`."
    )
    positive_class: Maybe[Value] = Field(None, description="Of two classes, the one to detect.")
    duplicates: Maybe[Literal["keep", "drop"]] = Field(
        None, description="What to do with rows that repeat another."
    )
    missing: Maybe[Literal["flag", "fill", "drop"]] = Field(
        None, description="Flag the gaps for the models, fill them, or drop mostly empty columns."
    )


class Explore(BaseSpec):
    """What stands out? Describes columns, and how they go together."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"kind": "explore", "columns": ["price", "region"]}]}
    )

    kind: Literal["explore"] = "explore"
    columns: Sparse[list[str]] = Field(
        [],
        description="Look at these alone. One gives its distribution; two give how the first "
        "goes with the second.",
    )
    exclude: Sparse[list[str]] = Field([], description="Columns to leave out.")
    focus: Sparse[list[str]] = Field([], description="Columns to relate all the others to.")
    topics: Sparse[list[Topic]] = Field([], description="What the summary should lead with.")


class Group(Strict):
    """A column whose values make the groups. Its name alone will do."""

    column: str
    period: Maybe[Period] = Field(None, description="Group dates by the period that they are in.")
    part: Maybe[DatePart] = Field(None, description="Group dates by this part, across periods.")
    bands: Maybe[Annotated[int, Field(ge=2, le=100)]] = Field(
        None, description="Cut numbers into this many bands with as many rows each."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        return {"column": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = [way for way in (self.period, self.part, self.bands) if way]
        _require(len(ways) <= 1, "give only one of `period`, `part` and `bands`")
        return self


class Operand(Strict):
    """Arithmetic on each row. One date less another is in days."""

    op: Literal["+", "-", "*", "/"]
    column: str


class Statistic(Strict):
    """One number for a group of rows. Missing values are left out."""

    aggregate: Aggregate
    column: Maybe[str] = Field(None, description="Without one, `count` counts rows.")
    combine: Maybe[Operand] = Field(None, description="Applied to `column` before aggregating.")
    weight: Maybe[str] = Field(None, description="The column that weights a `mean`.")
    quantile: Maybe[Annotated[float, Field(ge=0, le=1)]] = None
    period: Maybe[Period] = Field(None, description="With `distinct`, count dates' periods.")
    where: Sparse[list[Condition]] = Field([], description="Only these rows count towards it.")

    @model_validator(mode="after")
    def _parts_suit_aggregate(self) -> Self:
        name = self.aggregate
        _require(self.column is not None or name == "count", f"`{name}` needs a `column`")
        _require(self.column is not None or not self.combine, "`combine` needs a `column`")
        _require(self.weight is None or name == "mean", "only a `mean` takes a `weight`")
        _require(not self.period or name == "distinct", "only `distinct` takes a `period`")
        _require(
            (self.quantile is not None) == (name == "quantile"),
            "the aggregate `quantile` and the field `quantile` go together",
        )
        return self


class Threshold(Strict):
    op: Comparison
    value: float = Field(allow_inf_nan=False)


class Measure(Statistic):
    """A column of a query's answer."""

    per: Maybe[Statistic] = Field(None, description="Divide by this, in each group.")
    show: Maybe[Literal["share", "change", "growth", "cumulative"]] = Field(
        None,
        description="`share`: with `where`, the part of each group that passes it; without, each "
        "group's part of all. `change`, `growth` and `cumulative` follow the last group in time.",
    )
    lag: Maybe[Annotated[int, Field(ge=1)]] = Field(
        None, description="How many periods back `change` and `growth` look, if not one."
    )
    having: Sparse[list[Threshold]] = Field([], description="Keep the groups that pass these.")


class Query(BaseSpec):
    """Totals, means, shares, rankings, growth and cross-tables, or the rows that match."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "kind": "query",
                    "where": [{"column": "status", "op": "!=", "value": "cancelled"}],
                    "measures": [{"aggregate": "sum", "column": "revenue"}],
                    "by": [{"column": "product"}],
                    "order": "descending",
                    "limit": 3,
                    "within": [{"column": "region"}],
                }
            ]
        }
    )

    kind: Literal["query"] = "query"
    measures: Sparse[list[Measure]] = Field([], description="Without any, the answer is rows.")
    by: Sparse[list[Group]] = Field([], description="The answer has a row for each group.")
    within: Sparse[list[Group]] = Field(
        [], description="Outer groups, in each of which `limit` and shares start again."
    )
    across: Maybe[Group] = Field(None, description="Spread these groups out as columns.")
    order: Maybe[Literal["descending", "ascending"]] = Field(
        None, description="Rank by the first measure, or rows by `sort`."
    )
    limit: Maybe[Annotated[int, Field(ge=1)]] = Field(
        None, description="Keep so many, and any that tie with the last."
    )
    sort: Maybe[str] = Field(None, description="The column that ranks rows.")
    columns: Sparse[list[str]] = Field([], description="The columns of the rows, if not all.")

    @model_validator(mode="after")
    def _parts_suit_each_other(self) -> Self:
        if self.measures:
            _require(not self.sort and not self.columns, "`sort` and `columns` take no `measures`")
            _require(self.by or not (self.within or self.across), "`within` and `across` need `by`")
            _require(self.by or not self.limit, "`limit` needs `by`")
            _require(not (self.across and self.limit), "a cross-table takes no `limit`")
        else:
            _require(not self.by and not self.across, "`by` and `across` need `measures`")
            _require(
                self.sort or not (self.order or self.within), "`order` and `within` need `sort`"
            )
        return self


Spec = Annotated[Predict | Explore | Query, Field(discriminator="kind")]

KINDS: dict[str, type[BaseSpec]] = {
    spec.model_fields["kind"].default: spec for spec in get_args(get_args(Spec)[0])
}


class Reading(Wire):
    """How a problem was read. It is complete when it has no `question`."""

    specs: list[Spec] = Field([], description="If incomplete, the nearest reading.")
    unread: list[str] = Field([], description="The words that were not understood.")
    question: str | None = Field(None, description="What is needed before any work can start.")
    options: list[str] = Field([], description="Answers to the question that would do.")
    descriptions: list[str] = Field([], description="Each spec in plain words.")
    notes: list[str] = Field([], description="What the reading had to choose.")


class Section(Wire):
    """The part of a notebook that carries out one spec."""

    number: int = Field(description="Never used twice in a notebook.")
    spec: Spec
    place: int = Field(0, description="Its rank in the summary, which a redone section keeps.")
    suffix: str = Field("", description="Tells its files from those of others of its kind.")
    steps: list[str] = []


def read_specs(data: Any) -> list[Spec]:
    """From one spec or a list of them. Raises `ProtocolError`, naming the field at fault."""
    items = data if isinstance(data, list) else [data]
    if not 1 <= len(items) <= MOST_SPECS:
        raise ProtocolError(f"expected from 1 to {MOST_SPECS} specs, got {len(items):,}")
    try:
        return [TypeAdapter(Spec).validate_python(item) for item in items]
    except ValidationError as error:
        raise ProtocolError(f"invalid spec: {explain(error)}") from None
