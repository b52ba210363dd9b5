"""The labels that a profile lists beyond its counts, for recognising values in a question."""

import json
from pathlib import Path

import pytest

from intake.reading import Save, read
from nbpilot_client.intake import profile_file, profile_files, size
from nbpilot_client.intake.profiling.labels import MAX_CHARACTERS
from nbpilot_client.store.privacy import private_file


def table(**columns: list[object]) -> str:
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def firms(count: int) -> list[object]:
    return [f"Firm {number} Ltd" for number in range(count)]


@pytest.mark.parametrize("is_big", [False, True])
def test_they_follow_the_counts_commonest_first(
    save: Save, monkeypatch: pytest.MonkeyPatch, is_big: bool
) -> None:
    if is_big:
        monkeypatch.setattr(size, "SAMPLE_ROWS", (500, 500))
    cities = [f"City {n}" for n in range(1, 71) for _ in range(n)]
    profile = profile_file(save(table(city=cities, sales=[n % 70 for n in range(len(cities))])))
    city, sales = profile.columns
    assert bool(profile.sample) == is_big
    assert [label for label, _ in city.counts] == [f"City {n}" for n in range(70, 60, -1)]
    assert city.labels == tuple(f"City {n}" for n in range(60, 0, -1))
    assert "labels" not in sales.wire()
    loaded = profile.as_loaded().columns[0]
    assert len(loaded.counts) + len(loaded.labels) == loaded.distinct


@pytest.mark.parametrize(("distinct", "listed"), [(50, 0), (51, 41), (2000, 1990), (2001, 0)])
def test_names_that_never_repeat_are_listed_up_to_a_limit(
    save: Save, distinct: int, listed: int
) -> None:
    _, profile = read(save(table(customer=firms(distinct), sales=[1.5] * distinct)))
    assert len(profile.columns[0].labels) == listed


def test_a_long_value_is_no_label(save: Save) -> None:
    _, profile = read(save(table(note=[*firms(60), "very " * 30 + "long"], sales=[1.5] * 61)))
    assert profile.columns[0].labels == tuple(firms(60)[10:])


def test_large_profiles_lose_their_rarest_labels_together(save: Save, tmp_path: Path) -> None:
    for file in "ab":
        wide = {f"{file}{number}": firms(2000) for number in range(5)}
        save(table(city=firms(100) * 20, **wide), f"{file}.csv")
    columns = [c for file in profile_files(tmp_path, ["a.csv", "b.csv"]) for c in file.columns]
    listed = json.dumps([label for c in columns for label in c.labels], separators=(",", ":"))
    assert 0.99 * MAX_CHARACTERS < len(listed) <= MAX_CHARACTERS + 1
    assert [len(c.labels) for c in columns if c.name == "city"] == [90, 90]


def test_sharing_only_the_schema_withholds_them(save: Save) -> None:
    _, profile = read(save(table(customer=firms(60), sales=[1.5] * 60)))
    assert "Firm 59" in profile.model_dump_json()
    assert "Firm" not in private_file(profile).model_dump_json()
