"""What the statistical analyses say agrees with the figures that they print."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from builtin.stepping import Bench
from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Add
from nbpilot_protocols.criteria import sentence_of
from nbpilot_server.analyses.inference.figures import Interval, Number
from nbpilot_server.analyses.inference.phrases import p_value


def number(known):
    return Number(repr(known), known)


def filled(template):
    values = {each: eval(each) for each in markdown.expressions(template)}
    return markdown.fill(template, values, plain=True)


@pytest.mark.parametrize(
    ("figures", "options", "printed"),
    [
        ((1794.3, 474.1, 3114.5), {"unit": "$"}, "$1,800 (95% interval $500 to $3,100)"),
        ((1.06, 0.31, 1.81), {"unit": "€"}, "€1.06 (95% interval €0.31 to €1.81)"),
        ((3.14, 0.92, 5.36), {"unit": "€"}, "€3.14 (95% interval €0.92 to €5.36)"),
        ((-281.7, -492.7, -70.8), {"unit": "g"}, "-282 g (95% interval -493 to -71)"),
        ((-0.0004, -2.3004, 2.2996), {}, "0.0 (95% interval -2.3 to 2.3)"),
        ((2.304, 0.004, 4.604), {}, "2.3 (95% interval 0.004 to 4.6)"),
        ((0.9876, 0.9753, 0.99998), {"is_ratio": True}, "0.988 (95% interval 0.975 to 0.99998)"),
        ((12.34, 1.037, 146.9), {"is_ratio": True}, "12 (95% interval 1.04 to 147)"),
        ((0.0123, 0.00041, 0.369), {"is_ratio": True}, "0.012 (95% interval 0.00041 to 0.37)"),
    ],
)
def test_an_estimate_has_the_digits_of_its_interval(figures, options, printed):
    assert filled(Interval(*map(number, figures), **options).stated()) == printed


@given(st.integers(-9, 9), st.integers(-6, 0), st.sampled_from([-1, 1]), st.booleans())
def test_an_end_near_no_effect_is_printed_on_its_own_side(size, nearness, side, is_ratio):
    margin = 1.7 * 10.0 ** (min(size, 0) if is_ratio else size)
    figures = side * margin * 10.0**nearness / 3 + np.array([margin, 0, 2 * margin])
    figures = (np.exp(figures) if is_ratio else figures).tolist()
    ends = filled(Interval(*map(number, figures), is_ratio=is_ratio).ends())
    assert np.sign(float(ends.split(" to ")[0].replace(",", "")) - is_ratio) == side


def test_a_p_value_is_never_nothing_nor_on_the_line():
    printed = [filled(p_value(repr(p), p)) for p in (0.0004, 0.04996, 0.0503, 0.4321, 0.999)]
    assert printed == ["p < 0.001", "p = 0.04996", "p = 0.0503", "p = 0.43", "p > 0.99"]


def test_a_share_is_all_or_none_only_if_it_is():
    printed = [filled(number(share).percent()) for share in (0.0, 0.0004, 0.9996, 1.0)]
    assert printed == ["0%", "0.04%", "99.96%", "100%"]


def analyse(folder, table, kind, **spec):
    return Bench(folder, pd.DataFrame(table)).analyse(kind=kind, **spec)


def apart(*errors, rows=20):
    """Groups whose means are so many standard errors of a difference from 100."""
    noise = stats.zscore(np.arange(rows) % 7, ddof=1) * 10
    shifts = np.array([0, *errors]) * 10 * (2 / rows) ** 0.5
    y = 100 + np.add.outer(shifts, noise).ravel()
    return {"side": np.repeat(list("xyz")[: len(shifts)], rows), "y": y}


def cured(*events, rows):
    had = [place < count for count in events for place in range(rows)]
    return {"side": np.repeat(["x", "y"], rows), "cured": np.array(had, int)}


@pytest.mark.parametrize(
    ("spec", "clear", "unclear"),
    [
        ({"kind": "compare", "group": "side"}, "is higher", "no evidence"),
        ({"kind": "regress", "terms": ["side"]}, "evidence of a link", "includes 0"),
        ({"kind": "effect", "treatment": "side", "unadjusted": True}, "is higher", "no clear"),
    ],
)
@pytest.mark.parametrize("is_clear", [True, False])
def test_a_verdict_on_the_line_is_borne_out_by_its_figures(
    tmp_path, spec, clear, unclear, is_clear
):
    errors = stats.t.ppf(0.975, 38) * (1.0002 if is_clear else 0.9998)
    found = analyse(tmp_path, apart(errors), outcome="y", **spec)
    low, p = re.search(r"interval (\S+) to \S+, p = ([\d.]+)", found.answer).groups()
    assert (float(low) > 0, float(p) < 0.05) == (is_clear, is_clear) and float(low) != 0
    said = " ".join(found.prose)
    assert (clear in said, unclear in said) == (is_clear, not is_clear)


def test_a_test_and_an_interval_that_disagree_give_no_verdict(tmp_path):
    found = analyse(tmp_path, cured(1, 7, rows=30), "compare", outcome="cured", group="side")
    assert found.estimates[0].low > 0 and found.estimates[0].p > 0.05
    assert found.answer.startswith("The evidence is borderline") and "no evid" not in found.answer


def test_a_difference_that_only_the_correction_undoes_says_so(tmp_path):
    found = analyse(tmp_path, apart(2.1, 1), "compare", outcome="y", group="side")
    assert found.estimates[0].low > 0 and "could be chance" in found.answer
    assert "no evidence" not in found.answer and "only if taken alone" in " ".join(found.prose)


def test_figures_that_do_not_add_up_as_printed_say_why(tmp_path):
    table = {"side": ["x", "y"], "cured": [557, 1198], "treated": [1835, 2691]}
    found = analyse(tmp_path, table, "compare", outcome="cured", group="side", trials="treated")
    assert "44.5% against 30.4%, a difference of 14.2 percentage points before rou" in found.answer


def test_an_odds_ratio_and_its_difference_in_chances_that_disagree_are_borderline(tmp_path):
    found = analyse(tmp_path, cured(4, 10, rows=20), "regress", outcome="cured", terms=["side"])
    assert found.estimates[0].low < 1 < 1 + found.kernel["margins"]["low"].iloc[0]
    assert "the evidence is borderline" in found.answer


def test_a_hazard_ratio_and_a_log_rank_test_that_disagree_are_borderline(tmp_path):
    table = {"side": ["x"] * 6 + ["y"] * 6, "days": [2, 5, 9, 10, 11, 12, 1, 3, 4, 6, 7, 8]}
    found = analyse(tmp_path, table, "survival", time="days", uncensored=True, group="side")
    assert found.kernel["log_rank"]["p"] < 0.05 < found.estimates[0].p
    assert "borderline" in found.answer and "no evidence" not in found.answer


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    rng, rows = np.random.default_rng(0), 120
    shop, size = np.arange(rows) // 4, rng.uniform(20, 90, rows).round(1)
    table = {
        "shop": [f"S{number}" for number in shop],
        "quarter": np.arange(rows) % 4 + 1,
        "pilot": shop % 2,
        "region": np.array(["east", "north", "south", "west"])[shop % 4],
        "area_sqft": size,
        "sales_usd": (size * 40 + 900 * (shop % 2) + rng.normal(0, 300, rows)).round(2),
        "days": rng.exponential(100, rows).round(1),
        "closed": rng.integers(0, 2, rows),
    }
    return Bench(tmp_path_factory.mktemp("shops"), pd.DataFrame(table))


SALES = {"outcome": "sales_usd"}


@pytest.mark.parametrize(
    ("spec", "unit"),
    [
        ({"kind": "compare", "group": "region", **SALES}, " USD against "),
        ({"kind": "regress", "terms": ["area_sqft", "region"], **SALES}, "each 1 sqft more"),
        ({"kind": "effect", "treatment": "pilot", "adjust": ["area_sqft"], **SALES}, " USD (95%"),
        ({"kind": "effect", "treatment": "pilot", "period": "quarter", "after": 3, **SALES}, "USD"),
        ({"kind": "survival", "time": "days", "event": "closed", "group": "pilot"}, " days (95%"),
    ],
)
def test_the_report_gets_units_sentences_and_one_labelled_chart(shops, monkeypatch, spec, unit):
    added, perform = [], shops._perform

    def recording(action, outcome, fault):
        perform(action, outcome, fault)
        if isinstance(action, Add):
            added.append(action)
        if added and added[-1] is action and "plt.show()" in action.content:
            assert plt.gcf().axes[0].get_xlabel() and plt.gcf().get_figwidth() <= 6.5

    monkeypatch.setattr(shops, "_perform", recording)
    monkeypatch.setitem(plt.rcParams, "figure.figsize", (6.5, 3.5))
    found = shops.analyse(draws=True, **spec)
    after = [added[at + 1] for at, each in enumerate(added) if "plt.show()" in each.content]
    assert {each.heads for each in after} == {"chart"}
    assert [each.part for each in after].count("answer") == 1
    assert unit in found.answer and all(map(sentence_of, found.criteria))
