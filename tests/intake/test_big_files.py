"""The chunked path, on small files: it must agree with reading them whole."""

import gzip
import tempfile
from collections.abc import Callable
from contextvars import copy_context
from decimal import Decimal
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from intake.reading import Save, read, warns
from nbpilot_client import run
from nbpilot_client.intake import STOP, IntakeError, profile_file, profile_files, read_like, size
from nbpilot_client.intake.chunks import spool
from nbpilot_client.intake.dtypes import dtype_name
from nbpilot_client.intake.formats import skim
from nbpilot_client.kernels import sandbox
from nbpilot_protocols.profile import FileProfile

ROWS, LATE = 2100, 1750  # Chunks have 200 rows, so LATE is far from any chunk's edge.
Shrink = Callable[[], None]


@pytest.fixture
def shrink(monkeypatch: pytest.MonkeyPatch) -> Shrink:
    """From its call on, a file of over 2,001 rows is big."""
    return lambda: monkeypatch.setattr(size, "SAMPLE_ROWS", (500, 500))


def lines(late: dict[int, str] | None = None, rows: int = ROWS, first: int = 0) -> str:
    usual = (f"{n},{n % 97}.5,{'abc'[n % 3]}" for n in range(first, first + rows))
    return "".join(f"{(late or {}).get(n, line)}\n" for n, line in enumerate(usual))


def table(late: dict[int, str] | None = None, rows: int = ROWS, first: int = 0) -> str:
    return "id,amount,shop\n" + lines(late, rows, first)


def column(usual: str, late: str) -> str:
    cells = (late if n == LATE else usual.format(n=n % 12 + 1) for n in range(ROWS))
    return "id,value\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))


def executed(*codes: str) -> dict[str, Any]:
    names: dict[str, Any] = {"pd": pd}
    exec("\n".join(codes), names)
    return names


def assert_same_as_whole(file: Path, shrink: Shrink) -> FileProfile:
    whole, small = read(file)
    shrink()
    big = FileProfile.model_validate_json(profile_file(file).model_dump_json())
    assert big.sample, big.warnings
    names = executed(big.load_code)
    chunks = list(eval(big.sample.chunks, names))
    assert len(chunks) > 1
    assert all(chunk.dtypes.equals(whole.dtypes) for chunk in chunks)
    assert_frame_equal(pd.concat(chunks, ignore_index=True), whole)

    assert big.rows == small.rows
    for ours, theirs in zip(big.columns, small.columns, strict=True):
        loose: dict[str, Any] = {"counts": True, "labels": True, "sum": True}  # ties may swap
        loose["written"] = {"counts"}
        assert ours.model_dump(exclude=loose) == theirs.model_dump(exclude=loose)
        assert len(ours.labels) == len(theirs.labels)
        assert ours.sum == pytest.approx(theirs.sum)
        assert [n for _, n in ours.counts or []] == [n for _, n in theirs.counts or []]
    assert [warning.replace("at least ", "") for warning in big.warnings[1:]] == small.warnings

    loaded, sample = big.as_loaded(), names["df"]
    assert sample.index.equals(pd.RangeIndex(loaded.rows))
    described = [*loaded.columns, *(c.written for c in loaded.columns if c.written)]
    assert [(c.name, c.dtype, c.missing, c.distinct) for c in described] == [
        (name, dtype_name(cells), cells.isna().sum(), cells.nunique())
        for name, cells in sample.drop(
            columns=[c.instants for c in big.columns if c.instants]
        ).items()
    ]
    return big


@pytest.mark.parametrize(
    ("usual", "late"),
    [
        ("{n}", ""),
        ("{n}", "2.5"),
        ("{n}", "007"),
        ("{n}", "?"),
        ("{n}.5", "oops"),
        ("{n}.5", "inf"),
        ("{n}.5", "$3.5"),
        ("{n}", "99999999999999999999"),
        ("", "word"),
        ("", "2024-01-31"),
        ("", ""),
        ("true", ""),
        ("x{n}", " padded "),
        ("{n:02}/01/2024", "31/01/2024"),
        ("2024-01-{n:02}", "2024-13-45"),
        ("2024-01-{n:02}T10:00:00+02:00", ""),
        ("2024-01-{n:02}T10:00:00+02:00", "2024-01-01T00:30:00-05:00"),
        ("2024-01-{n:02}", "45306"),
        ("{n:02}.01.50", "31.12.99"),
        ("{n:02}.01.2024", "31.12.9999"),
        ("{n}. Januar 2024", "3. März 2024"),
        ("{n}.1", "2.10"),
        ("{n}.5", "2.50"),
        ("{n}.5", "038.9"),
        ("{n}.50", "7.125"),
        ("{n}.5", "<5"),
    ],
)
def test_one_late_cell_counts(save: Save, shrink: Shrink, usual: str, late: str) -> None:
    assert_same_as_whole(save(column(usual, late)), shrink)


def test_numbers_that_turn_into_words_stay_text(save: Save, shrink: Shrink) -> None:
    def cell(n: int) -> str:
        return f"word{n}" if n >= 800 or 300 <= n < 305 else f"{n}.5" if n < 600 else str(n)

    file = save("id,value\n" + "".join(f"{n},{cell(n)}\n" for n in range(ROWS)))
    shrink()
    value = profile_file(file).columns[1]
    assert (value.dtype, value.missing) == ("str", 0)


LAYOUTS = {
    "title and total": "Sales report\n\n" + table() + "Total,123,\n",
    "strays": table({LATE: "id,amount,shop", 900: ",,", 1100: "# note", 1300: "1,2,a,b,c"}),
    "no header": lines(),
    "late unnamed column": lines({LATE: "5,1.5,a,more"}),
    "row names": "amount,shop\n" + lines(),
    "line break in a value": table({LATE: '5,1.5,"two\nlines"'}),
    "continental": table().replace(",", ";").replace(".", ","),
    "names that differ in case": 'a,A,"{df} ""x"""\n' + lines(),
    "no numbers": "left,right\n" + "".join(f"{'ab'[n % 2]},{'xyz'[n % 3]}\n" for n in range(ROWS)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(save: Save, shrink: Shrink, layout: str) -> None:
    profile = assert_same_as_whole(save(LAYOUTS[layout]), shrink)
    assert profile.sample
    summary = executed(profile.load_code, profile.sample.summary_code)["whole_table"]
    assert summary["rows"].to_dict() == {c.name: profile.rows for c in profile.columns}


def test_compressed_legacy_text(save: Save, shrink: Shrink) -> None:
    text = table({LATE: "5,1.5,Café"}).encode("cp1252")
    assert_same_as_whole(save(gzip.compress(text), "table.csv.gz"), shrink)


def test_parquet_types(tmp_path: Path, shrink: Shrink, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(spool, "_GROUP_COLUMNS", 4)
    counts, gap = np.arange(ROWS), np.arange(ROWS) == LATE
    columns = {
        "small": pa.array(counts, pa.int32(), mask=gap),
        "huge": pa.array(np.where(gap, np.uint64(2**63), np.uint64(1))),
        "flag": pa.array(counts % 2 == 0, mask=gap),
        "day": pa.array(np.datetime64("2024-01-01") + counts, mask=~gap),
        "moment": pa.array(counts * 10**9, pa.timestamp("ns", "Europe/Paris")),
        "wait": pa.array(counts, pa.duration("s")),
        "price": pa.array([Decimal("1.25")] * ROWS),
        "shop": pa.array(np.where(gap, "b", "a")).dictionary_encode(),
        "figures": pa.array(np.where(gap, "n/a", counts.astype(str))),
    }
    pq.write_table(pa.table(columns), file := tmp_path / "t.parquet", row_group_size=700)
    assert_same_as_whole(file, shrink)


@pytest.mark.parametrize("is_named", [True, False])
def test_parquet_index(tmp_path: Path, shrink: Shrink, is_named: bool) -> None:
    index = pd.Index(np.arange(ROWS) ** 2, name="key" if is_named else None)
    pd.DataFrame({"x": np.arange(ROWS) / 2}, index).to_parquet(file := tmp_path / "t.parquet")
    assert_same_as_whole(file, shrink)


def test_the_sample_is_stated_seeded_and_spread(
    save: Save, shrink: Shrink, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(save(table()).parent)
    shrink()
    first, again, other = (profile_files(Path(), ["table.csv"], seed)[0] for seed in (0, 0, 1))
    drawn = executed(first.load_code)["df"]["id"]
    assert first == again
    assert drawn.equals(executed(again.load_code)["df"]["id"])
    assert not drawn.equals(executed(other.load_code)["df"]["id"])
    assert drawn.is_monotonic_increasing and drawn.is_unique
    assert len(drawn) == pytest.approx(500, rel=0.05)
    assert drawn.mean() == pytest.approx(ROWS / 2, rel=0.05)
    assert warns(first.warnings, f"sample of {len(drawn)} of the 2,100 rows", "seed 0")


def test_parts_are_sampled_alike_and_other_files_stay_whole(
    save: Save, shrink: Shrink, monkeypatch: pytest.MonkeyPatch
) -> None:
    files = {
        "train.csv": table({LATE: f"{LATE},,a"}, rows=4000),
        "more.csv": table(rows=1000, first=4000),
        "test.csv": table(first=5000),
        "owners.csv": "id,owner\n" + "".join(f"{n},o{n % 7}\n" for n in range(3000)),
        "train_copy.csv": table({LATE: f"{LATE},,a"}, rows=4000),
    }
    for name, content in files.items():
        monkeypatch.chdir(save(content, name).parent)
    shrink()
    main, part, test, lookup, copy = profiles = profile_files(Path(), list(files))
    assert [p.role for p in profiles] == ["main", "part", "test", "lookup", "other"]
    assert main.sample and not (test.sample or lookup.sample or copy.sample)
    assert lookup.join and lookup.join.matched == 0.75

    names = executed(*(p.load_code for p in profiles), main.sample.summary_code)
    assert [len(names[p.variable]) for p in profiles] == [400, 100, ROWS, 3000, 4000]
    assert part.as_loaded().rows == 100
    amounts = pd.concat(pd.read_csv(name) for name in ("train.csv", "more.csv"))["amount"]
    assert names["whole_table"].loc["amount"].to_dict() == pytest.approx(
        {"rows": 5000, "missing": 1} | amounts.agg(["min", "max", "sum", "mean"]).to_dict()
    )


def test_what_cannot_be_chunked_is_read_whole_and_says_so(
    save: Save, shrink: Shrink, monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> None:
    shrink()
    monkeypatch.setattr(skim, "MAX_ODD_ROWS", 100)
    pq.write_table(pa.table({"user": [{"age": n} for n in range(ROWS)]}), tmp_path / "t.parquet")
    causes = {
        save(table().replace("\n", "\n\n"), "spaced.csv"): "empty or malformed",
        save(table() + "\nkey,size,site\n" + lines(rows=500), "two.csv"): "second table",
        tmp_path / "t.parquet": "nested",
    }
    for file, cause in causes.items():
        whole, profile = read(file)
        assert (len(whole), profile.sample) == (ROWS, None)
        assert warns(profile.warnings, "into memory whole", cause)


def test_a_late_fault_is_refused_and_no_scratch_stays(
    save: Save, shrink: Shrink, monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> None:
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    shrink()
    trained = profile_file(save(table()))
    assert trained.sample and not list(scratch.iterdir())
    with pytest.raises(IntakeError, match="never closed"):
        profile_file(save(table({LATE: '5,1.5,"open'})))
    with pytest.raises(IntakeError, match="row 1802 has more fields"):
        read_like(save(table({1800: "1,2,a,b"})), trained, ["amount"])
    with pytest.raises(IntakeError, match="row 1801 has more fields"):
        read_like(save(table({1799: "1,2,a,b"})), trained, ["amount"])


def test_new_rows_read_in_chunks_are_the_same(save: Save, shrink: Shrink) -> None:
    trained = profile_file(save(table(rows=50)))
    file, required = save(table({LATE: "2.5,,new"}), "new.csv"), ["id", "amount", "shop"]
    whole, warnings = read_like(file, trained, required)
    shrink()
    chunked, chunked_warnings = read_like(file, trained, required)
    assert_frame_equal(chunked, whole)
    assert chunked_warnings == warnings and warns(warnings, "not seen", "'new'")


def test_a_confined_run_answers_from_every_row(save: Save, shrink: Shrink, tmp_path: Path) -> None:
    file, confined = save(table()), not sandbox.unavailable()
    shrink()
    result = run("What is the total amount?", file, out=tmp_path / "run", seed=3, sandbox=confined)
    assert result.status == "completed", result.message
    assert f"{pd.read_csv(file)['amount'].sum():,.0f}" in result.answer
    assert warns(result.warnings, "random sample", "2,100 rows", "seed 3")


def test_a_long_read_can_be_stopped(save: Save, shrink: Shrink) -> None:
    file, stop, context = save(table()), Event(), copy_context()
    context.run(STOP.set, stop)
    shrink()
    assert context.run(profile_file, file).rows == ROWS
    stop.set()
    with pytest.raises(IntakeError, match="cancelled"):
        context.run(profile_file, file)
