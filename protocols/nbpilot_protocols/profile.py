"""What intake found in a file. Engines plan from this, since the server never opens the data."""

from typing import Any, Literal

from pydantic import Field
from typing_extensions import Self

from nbpilot_protocols.wire import Sparse, Wire

ColumnKind = Literal["number", "boolean", "datetime", "category", "text", "identifier"]


class ReadAs(Wire):
    """Where the user overruled the reader."""

    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = Field(None, ge=0, description="The first is 1; 0 is no header.")
    sheets: Sparse[list[str]] = []
    kinds: Sparse[dict[str, ColumnKind]] = {}
    date_formats: Sparse[dict[str, str]] = Field({}, description="As `strptime` takes them.")


class Spelling(Wire):
    """How a column's cells were understood, so that another file can be read the same way."""

    holds: Literal["number", "boolean", "datetime", "text", "nothing"]
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    guessed: bool | None = Field(None, description="The decimal mark or day order is a guess.")
    unit: str | None = Field(None, description="The sign or unit that stood beside the numbers.")
    na_is_value: bool | None = Field(None, description="Whether `NA` is a code, not a gap.")
    code_width: int | None = Field(
        None, description="For codes made of digits: their length, or 0 if it varies."
    )


class ColumnProfile(Wire):
    name: str
    kind: ColumnKind
    dtype: str = Field(description="The pandas dtype after `load_code` has run.")
    missing: int
    distinct: int
    examples: list[Any] = []
    min: float | int | str | None = None
    max: float | int | str | None = None
    sum: float | int | None = None
    whole: bool | None = Field(None, description="Whether all its numbers are whole.")
    counts: list[tuple[Any, int]] | None = Field(
        None, description="The commonest values with their counts; all of them if 50 or fewer."
    )
    labels: Sparse[tuple[str, ...]] = Field(
        (),
        description="Further labels of a column of text, beyond those in `counts`, commonest "
        "first, so that one can be recognised in a question. Only short ones are listed, and "
        "only if the column has at most 2,000. The rarest are left out of a very large profile.",
    )
    spelling: Spelling | None = None


class Join(Wire):
    """How a look-up table attaches to the main one. Its key is unique and never missing."""

    main_column: str
    lookup_column: str
    matched: float = Field(description="The share of the main table's rows that find a match.")


class Sample(Wire):
    """The rows that `load_code` draws from a file that is too large to hold."""

    rows: int
    seed: int
    columns: list[ColumnProfile] = Field([], description="Their statistics in the sample.")
    chunks: str = Field(
        description="A call, defined by `load_code`, that yields every row of the file in "
        "cleaned frames of bounded size."
    )
    summary_code: str = Field(
        "",
        description="On the main file: plain pandas that reads it and its parts through, and "
        "makes `whole_table`, with one row for each column: `rows`, `missing`, and for numbers "
        "`min`, `max`, `sum` and `mean`.",
    )


class FileProfile(Wire):
    path: str = Field(description="As the notebook opens it: relative to the run folder.")
    rows: int
    columns: list[ColumnProfile]
    first_rows: Sparse[list[list[Any]]] = []
    quartiles: Sparse[dict[str, list[float]]] = Field(
        {}, description="Of the columns of numbers, in the rows that `variable` gets."
    )
    read_options: dict[str, Any] = {}
    read_as: ReadAs | None = None
    warnings: list[str] = []
    variable: str = "df"
    load_code: str = Field(
        description="Plain pandas that reads `path` into `variable`. It needs only `pd`."
    )
    role: Literal["main", "part", "test", "lookup", "other"] = Field(
        "main",
        description="One file is `main`. A `part` has more rows of it, `test` has rows set "
        "aside (with or without the target), a `lookup` has a `join`, `other` is unrelated.",
    )
    join: Join | None = None
    sample: Sample | None = Field(
        None,
        description="Set if `variable` gets only a sample; `rows` and `columns` still describe "
        "the whole file. The main file and its parts are sampled alike, and no others.",
    )

    def as_loaded(self) -> Self:
        """With the `rows` and `columns` of what `variable` holds."""
        if self.sample is None:
            return self
        return self.replace(rows=self.sample.rows, columns=self.sample.columns or self.columns)

    def column(self, name: str) -> ColumnProfile | None:
        return next((column for column in self.columns if column.name == name), None)
