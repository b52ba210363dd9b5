"""However a known table was saved, a grouped total is right, or the run stops and says why."""

import re

from builtin import habits
from builtin.asked import Stopped, check_habits

SEEDS = range(100)
_NAMES_A_CAUSE = re.compile(r"rows have no|--[a-z]+")


def test_a_grouped_total_is_the_clean_tables_or_the_run_names_the_cause(tmp_path):
    stops = {}
    for seed in SEEDS:
        (folder := tmp_path / str(seed)).mkdir()
        try:
            check_habits(folder, seed, habits.drawn(seed))
        except Stopped as reason:
            stops[seed] = str(reason)
        except AssertionError as fault:
            raise AssertionError(f"seed {seed}, {habits.drawn(seed)}: {fault}") from fault
    assert all(map(_NAMES_A_CAUSE.search, stops.values())), stops
    assert len(stops) <= 0.05 * len(SEEDS), stops


def test_the_seeds_try_every_habit():
    tried = {pair for seed in SEEDS for pair in habits.drawn(seed).items()}
    options = (habits.ANYWHERE, habits.IN_TEXT, habits.IN_WORKBOOKS)
    assert {(name, v) for each in options for name in each for v in each[name]} <= tried
