"""Survival: which columns and values are settled, which are asked about, and what is refused."""

import numpy as np
import pandas as pd
import pytest

from builtin.stepping import Bench, Caught
from builtin.test_survival import ARMS, analyse, figures, trial
from nbpilot_server.errors import Unanswerable, Undecided


def coded(folder, name, values):
    table = trial(30).drop(columns="died").assign(**{name: np.resize(values, 30)})
    return Bench(folder, table)


def accounts():
    """Made from `trial`: those that have not ended are followed to the end of 2023."""
    table, last = trial(), pd.Timestamp("2023-12-31")
    end = last - pd.to_timedelta(table["died"] * (table.index % 50), "D")
    start = end - pd.to_timedelta(table["days"], "D")
    end = end.where(table["died"] == 1)
    start[len(table)], end[len(table)] = last, pd.NaT
    return pd.DataFrame({"signed_up": start, "cancelled": end, "arm": table["arm"]})


@pytest.mark.parametrize(
    ("name", "values", "event"),
    [
        ("status", [0, 1], 1),
        ("churned", ["No", "Yes"], "Yes"),
        ("died", [False, True], True),
        ("censored", [0, 1], 0),
        ("is_active", ["no", "yes"], "no"),
        ("status", ["Alive", "Dead"], "Dead"),
        ("state", ["active", "churned"], "churned"),
        ("outcome", ["no relapse", "relapse"], "relapse"),
        ("outcome", ["censored", "graduated"], "graduated"),
    ],
)
def test_a_plain_event_is_found_and_settled(tmp_path, name, values, event):
    bench = coded(tmp_path, name, values)
    spec = bench.resolve(kind="survival")
    assert (spec.time, spec.event, spec.event_value) == ("days", name, event)
    assert bench.resolve(**spec.model_dump()) == spec


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("status", [1, 2]),
        ("died", [1, 2]),
        ("status", [0, 1, 2]),
        ("cens", [0, 1]),
        ("status", ["A", "D"]),
        ("status", ["alive", "dead", "transplant"]),
        ("status", ["active", "cancelled", "expired"]),
    ],
)
def test_a_doubtful_event_is_asked_about(tmp_path, name, values):
    with pytest.raises(Undecided, match="means that the event happened") as asked:
        coded(tmp_path, name, values).resolve(kind="survival", event=name)
    assert asked.value.settle(str(values[1]).upper()) == {"event_value": values[1]}
    assert asked.value.settle("something else") is None


def test_with_no_event_it_asks_whether_every_row_had_it(tmp_path):
    with pytest.raises(Undecided, match="Did every row end in the event") as asked:
        Bench(tmp_path, trial(30).drop(columns="died")).resolve(kind="survival")
    assert asked.value.settle("all") == {"uncensored": True}


@pytest.mark.parametrize("name", ["years_of_school", "month", "monthly_charges"])
def test_a_duration_is_taken_only_if_its_name_is_plain(tmp_path, name):
    table = trial(30).rename(columns={"days": name})
    with pytest.raises(Undecided, match="how long each row was followed"):
        Bench(tmp_path, table).resolve(kind="survival")
    bench = Bench(tmp_path, table.assign(tenure=table[name] + 1))
    assert bench.resolve(kind="survival").time == "tenure"


def test_another_way_to_end_is_named_as_a_competing_risk(tmp_path):
    bench = coded(tmp_path, "status", ["alive", "dead", "transplant"])
    assert bench.analyse(kind="survival", event_value="Dead").warned("competing risk")


@pytest.mark.parametrize("never", ["", "9999-12-31"])
def test_dates_give_the_result_of_their_durations(tmp_path, never):
    table = accounts().assign(cancelled=lambda t: t["cancelled"].dt.strftime("%F").fillna(never))
    found, known = analyse(tmp_path, table, group="arm"), analyse(tmp_path, trial(), **ARMS)
    assert (found.spec.start, found.spec.end) == ("signed_up", "cancelled")
    assert [*map(figures, found.estimates)] == [*map(figures, known.estimates)]
    assert "followed to 2023-12-31" in found.prose[-1]


def test_a_stray_last_date_is_not_taken_as_the_end_of_the_watch(tmp_path):
    table = accounts()
    table.loc[3, "cancelled"] = pd.Timestamp("2032-01-01")
    with pytest.raises(Unanswerable, match="2032-01-01, lies far beyond"):
        analyse(tmp_path, table)


def test_letter_case_and_spaces_change_nothing(tmp_path):
    table = trial().assign(died=lambda t: np.where(t["died"], "dead", "alive"))
    clean = analyse(tmp_path, table, **ARMS)
    table.loc[::3, ["died", "arm"]] = (
        table.loc[::3, ["died", "arm"]].map(" {} ".format).map(str.upper)
    )
    for spec in ({}, {"event_value": "DEAD", "control": "CONTROL"}):
        found = analyse(tmp_path, table, **ARMS, **spec)
        assert found.estimates == clean.estimates and found.warned("letter case")


def test_nothing_after_as_of_is_known(tmp_path):
    table, day = accounts(), pd.Timestamp("2023-12-01")
    found = analyse(tmp_path, table, as_of="2023-12-01")
    medians = found.table("medians")
    assert medians["events"].item() == (table["cancelled"] <= day).sum()
    assert found.rows_used == (table["signed_up"] <= day).sum()


def test_a_filter_that_drops_the_censored_is_warned_of(tmp_path):
    where = [{"column": "died", "op": "==", "value": 1}]
    assert analyse(tmp_path, trial(30), where=where).warned("Those still waiting are left out")


def test_impossible_rows_are_left_out_and_counted(tmp_path):
    table = trial()
    table.loc[:3, "days"] = [-5, np.nan, np.inf, 0]
    found = analyse(tmp_path, table, **ARMS)
    assert "uses 197 rows, and leaves out 3" in found.answer and found.warned("1 with a negative")


@pytest.mark.parametrize(
    "fault",
    [
        ("end.where(has_ended, as_of)", "end"),
        ("event = has_ended", "event = True"),
        ("pd.Timedelta(days=1)", "pd.Timedelta(weeks=1)"),
        ("].max()\nhas_ended", "].median()\nhas_ended"),
    ],
)
def test_a_planted_fault_in_the_dates_is_caught(tmp_path, fault):
    with pytest.raises(Caught):
        analyse(tmp_path, accounts(), fault=fault)


WIDE = {f"x{n}": np.random.default_rng(n).normal(size=30) for n in range(30)}


@pytest.mark.parametrize(
    ("columns", "spec", "reason"),
    [
        ({"arm": "drug"}, {}, "only one group"),
        ({"days": 7}, {}, "durations do not vary"),
        ({"died": 0}, {}, "no events"),
        ({"died": [1] + [0] * 29, "days": [None, *range(29)]}, {}, "no events"),
        (WIDE, {"adjust": list(WIDE)}, "only 30 rows"),
        (WIDE, {"adjust": list(WIDE)[:27]}, "events to estimate them from"),
        ({"days": ["long", "short", "fair"] * 10}, {}, "holds no durations"),
        ({"days": -np.arange(1, 31)}, {}, "below zero"),
        ({"died": np.arange(30) / 7}, {}, "does not say whether an event happened"),
        ({"arm": [f"n{n}" for n in range(30)]}, {}, "too many to give each a curve"),
        ({"bill": lambda t: 3 * t["days"] + t.index / 99}, {"adjust": ["bill"]}, "events in order"),
        ({"copy": lambda t: t["arm"]}, {"adjust": ["copy"]}, "other terms imply it"),
        ({}, {"event_value": 2}, "No row has 2"),
        ({}, {"adjust": ["days"]}, "two roles"),
        ({"entry": range(30)}, {"time": None, "start": "entry", "end": "days"}, "Late entry"),
        ({"start": range(30), "stop": range(5, 35)}, {"time": "stop"}, "late entry"),
    ],
)
def test_what_cannot_be_answered_gets_a_reason(tmp_path, columns, spec, reason):
    with pytest.raises(Unanswerable, match=reason):
        analyse(tmp_path, trial(30).assign(**columns), **ARMS | spec)
