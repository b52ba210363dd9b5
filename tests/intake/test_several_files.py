"""Roles come from the data, and related files are read alike."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pytest

from intake.reading import run, warns
from nbpilot_client.intake import IntakeError, profile_files
from nbpilot_protocols.profile import FileProfile, Join

Profile = Callable[..., list[FileProfile]]

SALES = "id,store_id,size,price\n1,7,50,100\n2,8,60,120\n3,7,70,150\n4,9,80,170\n"
MORE = "id,store_id,size,price\n5,7,55,110\n6,8,65,130\n"
UNLABELLED = "id,store_id,size\n" + "".join(f"{n},7,5{n}\n" for n in range(5, 15))


@pytest.fixture
def profile(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Profile:
    def save_and_profile(**files: str) -> list[FileProfile]:
        (tmp_path / "data").mkdir()
        for name, text in files.items():
            (tmp_path / f"data/{name}.csv").write_text(text)
        profiles = profile_files(tmp_path, [f"data/{name}.csv" for name in files])
        monkeypatch.chdir(tmp_path)
        assert all(len(run(one)) and str(tmp_path) not in one.load_code for one in profiles)
        return profiles

    return save_and_profile


@pytest.mark.parametrize(
    ("files", "roles"),
    [
        ({"a": UNLABELLED, "b": SALES}, ["test", "main"]),
        ({"train": UNLABELLED, "test": SALES}, ["test", "main"]),
        ({"test": SALES, "train": MORE}, ["test", "main"]),
        ({"a": "id,store_id,size,price\n5,7,55,\n", "b": SALES}, ["test", "main"]),
        ({"jan": MORE, "latest": SALES}, ["main", "part"]),
        ({"a": SALES, "b": "Price,ID,Store ID,Size\n1,9,7,3\n"}, ["main", "part"]),
        ({"a": SALES, "copy": SALES}, ["main", "other"]),
        ({"weather": "day,rain\nMon,1\n", "sales": SALES}, ["other", "main"]),
        ({"a": SALES, "b": "store_id,town\n7,x\n7,y\n8,z\n"}, ["main", "other"]),
        ({"a": SALES, "b": "store_id,town\n9,x\n20,y\n"}, ["main", "other"]),
        ({"a": SALES, "b": "floor,town\n7,x\n8,y\n9,z\n"}, ["main", "other"]),
        (
            {"train": SALES, "test": UNLABELLED, "sample": "id,price\n5,0\n6,0\n7,0\n8,0\n9,0\n"},
            ["main", "test", "other"],
        ),
    ],
)
def test_roles(profile: Profile, files: dict[str, str], roles: list[str]) -> None:
    profiles = profile(**files)
    assert [one.role for one in profiles] == roles
    assert all((one.variable == "df") == (one.role == "main") for one in profiles)
    assert all(one.warnings for one in profiles if one.role == "other")


@pytest.mark.parametrize("key", ["store_id", "id", "Store"])
def test_a_lookup_has_a_checked_key(profile: Profile, key: str) -> None:
    towns = f"{key},town\n" + "".join(f"{n},t{n}\n" for n in range(1, 9))
    stores, _ = profile(stores=towns, sales=SALES)
    assert (stores.role, stores.variable) == ("lookup", "stores_df")
    assert stores.join == Join(main_column="store_id", lookup_column=key, matched=0.75)
    assert warns(stores.warnings, "1 of the 4 rows")


def test_a_key_with_leading_zeros_is_text_on_both_sides(profile: Profile) -> None:
    main, zips = profile(a="zip,n\n10001,1\n10001,2\n", b="zip,town\n02134,x\n10001,y\n")
    assert run(main).merge(run(zips))["town"].tolist() == ["y", "y"]


def test_parts_settle_each_others_ambiguities(profile: Profile) -> None:
    parts = profile(
        a="day;n;zip;note\n02/13/2024;1.234;10001;\n",
        b="day;n;zip;note\n01/02/2024;2.5;02134;late\n",
    )
    table = pd.concat(map(run, parts))
    assert table["day"].dt.month.tolist() == [2, 1]
    assert (table["n"].tolist(), table["zip"].tolist()) == ([1.234, 2.5], ["10001", "02134"])
    assert len({tuple((c.kind, c.dtype) for c in part.columns) for part in parts}) == 1
    assert not any(part.warnings for part in parts)


def test_variables_are_distinct_identifiers(profile: Profile) -> None:
    names = ["main", "2024 df", "a-b", "a b", "销量"]
    profiles = profile(**{name: f"df,v\n${n},x\n" for n, name in enumerate(names)})
    variables = [one.variable for one in profiles]
    assert variables == ["df", "table_2024_df_df", "a_b_df", "a_b_2_df", "table_df"]


def test_the_file_at_fault_is_named(profile: Profile) -> None:
    with pytest.raises(IntakeError, match=r"b\.csv: it is empty"):
        profile(a=SALES, b="")


def test_stacked_files_say_where_each_row_is_from(profile: Profile) -> None:
    table = pd.concat(map(run, profile(jan=SALES, feb=MORE)))
    assert table.groupby("file")["price"].sum().to_dict() == {"jan.csv": 540, "feb.csv": 240}


def test_a_file_that_sums_the_others_is_not_stacked_on_them(profile: Profile) -> None:
    with pytest.raises(IntakeError, match=r"year\.csv add up to those of the other files"):
        profile(jan=SALES, feb=MORE, year=SALES + MORE.partition("\n")[2])


def test_of_unrelated_files_the_one_with_the_problems_columns_is_main(tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text(SALES)
    (tmp_path / "b.csv").write_text("day,rain\nMon,1\n")
    profiles = profile_files(tmp_path, ["a.csv", "b.csv"], wanted="Total rain by day")
    assert [one.role for one in profiles] == ["other", "main"]
