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
    decimal: Literal[".", ","] | None = None
    header_row: int | None = Field(None, ge=0, description="The first is 1; 0 is no header.")
    layout: Literal["plain", "report"] | None = Field(
        None,
        description="`plain` keeps every row and fills no label. `report` takes what may be "
        "subtotals, or labels written once, as such.",
    )
    sheets: Sparse[list[str]] = []
    kinds: Sparse[dict[str, ColumnKind]] = {}
    date_formats: Sparse[dict[str, str]] = Field({}, description="As `strptime` takes them.")

    def overruled_by(self, later: "ReadAs | None") -> "ReadAs | None":
        """What `later` leaves open stays as it is here. None if that is nothing at all."""
        later = later or ReadAs()
        both = self.replace(**later.wire()).replace(
            kinds=self.kinds | later.kinds, date_formats=self.date_formats | later.date_formats
        )
        return both if both.wire() else None


class Link(Wire):
    """A foreign key, from the side of the table that it refers to."""

    table: str = Field(description="The table that refers to this one.")
    columns: dict[str, str] = Field(description="For each of its columns, the one here.")
    is_declared: bool = Field(True, description="If not, only the names suggest it.")


class Origin(Wire):
    """The database that a file is a snapshot of."""

    database: str = Field(description="A file's path, or a URL without its password.")
    query: str
    table: str | None = Field(None, description="None if the query is the user's own.")
    link: Link | None = Field(None, description="How it attaches to another of the run's tables.")
    unjoined: str | None = Field(None, description="Why it cannot, although a key relates them.")
    notes: Sparse[list[str]] = []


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
    zone: str | None = Field(
        None, description="Of times with an offset or a zone: its name, or `mixed`."
    )
    keeps_text: bool | None = Field(None, description="Whether the column has a `written` one.")
    last_year: int | None = Field(
        None, description="The latest that a two-digit year can mean, if the values set it."
    )


class ColumnProfile(Wire):
    name: str
    kind: ColumnKind
    dtype: str = Field(description="After `load_code` has run. Text is `str` in every pandas.")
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
    written: "ColumnProfile | None" = Field(
        None,
        description="A companion column with the cells as text, if words stand among the numbers "
        "or dates, or one number has two spellings.",
    )
    words: Sparse[list[tuple[str, int]]] = Field(
        [],
        description="The commonest of those words, with their counts. They count as `missing` "
        "here, but not in `written`.",
    )
    spelt: Sparse[list[tuple[float, str]]] = Field(
        [],
        description="How each number was written, if there are at most 50 and printing would "
        "change one, as it would `1.10`.",
    )
    instants: str | None = Field(
        None,
        description="If offsets are mixed, this column has the clock as written, with no zone, "
        "and the companion column of this name has the instants, in UTC.",
    )
    is_origin: bool | None = Field(
        None, description="Added by intake: the sheet or file that a row came from."
    )
    description: str | None = Field(None, description="The variable label of a statistics file.")
    codes: Sparse[dict[str, int | float]] = Field(
        {},
        description="For labels that a statistics file stores as numbers: each label's number, "
        "lowest first. A label for no answer, such as `Refused`, has none.",
    )

    @property
    def companions(self) -> list[str]:
        """Columns that `load_code` adds for this one. Not being data, they are in no profile."""
        return [name for name in (self.written and self.written.name, self.instants) if name]


class Join(Wire):
    """How a look-up table attaches to the main one. Its key is unique and never missing."""

    main_column: str
    lookup_column: str
    matched: float = Field(description="The share of the main table's rows that find a match.")
    also: Sparse[dict[str, str]] = Field(
        {}, description="Further pairs of a main and a look-up column, for a key of several."
    )
    through: str | None = Field(
        None,
        description="The path of the look-up that has the main columns, if the main table has "
        "not. `matched` is then a share of that look-up's rows.",
    )


class Reference(Wire):
    """A column whose values name the rows of another table, whatever the roles of the two."""

    column: str
    table: str = Field(description="The other table's `variable`.")
    key: str
    matched: float = Field(description="The share of this table's rows that find their key.")
    covered: float = Field(description="The share of those keys that occur here.")


class Sample(Wire):
    """The rows that `load_code` draws from a file that is too large to hold."""

    rows: int
    seed: int
    columns: list[ColumnProfile] = Field([], description="Their statistics in the sample.")
    chunks: str = Field(
        description="A call, defined by `load_code`, that yields every row of the file in "
        "cleaned frames of bounded size."
    )
    chunks_code: str = Field("", description="The part of `load_code` that defines that call.")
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
    read_with: ReadAs | None = Field(
        None, description="The separator, encoding, header row and sheets used, chosen or not."
    )
    origin: Origin | None = None
    warnings: list[str] = []
    about_df: Sparse[list[str]] = Field(
        [], description="Those warnings that only say what became of it in making the one table."
    )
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
    refers: Sparse[list[Reference]] = []
    other_sheets: "Sparse[list[FileProfile]]" = Field(
        [], description="The workbook's further tables, if the problem speaks of histories."
    )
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

    @property
    def own_warnings(self) -> list[str]:
        """Those that hold where each table is read whole and by itself, as for a history."""
        return [warning for warning in self.warnings if warning not in self.about_df]

    def noting(self, warning: str) -> Self:
        """With a warning about the making of `df`."""
        return self.replace(warnings=[*self.warnings, warning], about_df=[*self.about_df, warning])

    def column(self, name: str) -> ColumnProfile | None:
        return next((column for column in self.columns if column.name == name), None)
