"""The spec of a query, and its parts."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator
from typing_extensions import Self

from nbpilot_protocols.specs.base import (
    BaseSpec,
    Comparison,
    Condition,
    DatePart,
    Maybe,
    Period,
    Strict,
    example,
    require,
)
from nbpilot_protocols.wire import Sparse

Aggregate = Literal["count", "distinct", "sum", "mean", "median", "min", "max", "std", "quantile"]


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
        require(len(ways) <= 1, "give only one of `period`, `part` and `bands`")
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
        require(self.column is not None or name == "count", f"`{name}` needs a `column`")
        require(self.column is not None or not self.combine, "`combine` needs a `column`")
        require(self.weight is None or name == "mean", "only a `mean` takes a `weight`")
        require(not self.period or name == "distinct", "only `distinct` takes a `period`")
        require(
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

    model_config = example(
        kind="query",
        where=[{"column": "status", "op": "!=", "value": "cancelled"}],
        measures=[{"aggregate": "sum", "column": "revenue"}],
        by=[{"column": "product"}],
        order="descending",
        limit=3,
        within=[{"column": "region"}],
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
    with_repeats: Sparse[bool] = Field(
        False, description="A sum may count a look-up's value once for each row that it joins."
    )

    @model_validator(mode="after")
    def _parts_suit_each_other(self) -> Self:
        if self.measures:
            require(not self.sort and not self.columns, "`sort` and `columns` take no `measures`")
            require(self.by or not (self.within or self.across), "`within` and `across` need `by`")
            require(self.by or not self.limit, "`limit` needs `by`")
            require(not (self.across and self.limit), "a cross-table takes no `limit`")
        else:
            require(not self.by and not self.across, "`by` and `across` need `measures`")
            require(
                self.sort or not (self.order or self.within), "`order` and `within` need `sort`"
            )
        return self
