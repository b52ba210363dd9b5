"""What a regression refuses, what it survives, and the faults that its criteria stop."""

import re

import numpy as np
import pandas as pd
import pytest

from builtin import synthetic
from builtin.stepping import Bench, Caught
from nbpilot_server.errors import Unanswerable
from support.serving import nbpilot

ROWS = 80


def table():
    rng = np.random.default_rng(0)
    x, unit = rng.normal(size=ROWS), np.arange(ROWS) // 2
    y = x + rng.normal(size=ROWS) * (0.3 + x**2)
    columns = {
        "x": x,
        "z": np.where(np.arange(ROWS) % 10, rng.normal(size=ROWS), np.nan),
        "size": rng.uniform(1, 9, ROWS),
        "group": rng.choice(["a", "b", "c"], ROWS),
        "y": y,
        "won": np.where(y > 0, "yes", "no"),
        "goals": rng.poisson(rng.gamma(1, 2, ROWS) * np.exp(x / 2)),
        "pair": unit,
        "shared": rng.normal(size=ROWS)[unit],
        "alike": rng.normal(size=ROWS)[unit] + rng.normal(0, 0.1, ROWS),
    }
    made = pd.DataFrame(columns).assign(twice=2 * x, flat=0, one="k", sign=(x > 0) * 1)
    return made.assign(rank=unit % 3 + 1, signed=unit - 9, day=pd.date_range("2020", periods=ROWS))


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("regress"), table())


def analyse(bench, outcome="y", terms=("x",), **fields):
    return bench.analyse(kind="regress", outcome=outcome, terms=list(terms), **fields)


def only(column, op, value):
    return {"where": [{"column": column, "op": op, "value": value}]}


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"terms": ["one", "x"]}, "one group"),
        ({"terms": ["group"], **only("group", "==", "a")}, "one group"),
        ({"outcome": "one"}, "is constant"),
        ({"outcome": "flat", "family": "logistic"}, "no events"),
        ({"outcome": "sign", **only("x", "<", 0)}, "no events"),
        ({"outcome": "group", "positive_class": "a", **only("group", "!=", "a")}, "no events"),
        ({"terms": ["x", "size", "shared"], **only("pair", "<", 2)}, "too many terms"),
        ({"outcome": "group"}, "needs an outcome of two values"),
        ({"outcome": "group", "family": "linear"}, "needs an outcome of numbers"),
        ({"family": "logistic"}, "needs an outcome of two values"),
        ({"family": "poisson"}, "holds fractions"),
        ({"outcome": "signed", "family": "poisson"}, "negative numbers"),
        ({"outcome": "day"}, "holds dates"),
        ({"outcome": "twice"}, "follows exactly"),
        ({"terms": ["y"]}, "is the outcome"),
        ({"terms": ["sizes"]}, "Did you mean 'size'"),
        ({"logs": ["x"]}, "needs numbers above zero"),
        ({"logs": ["size"]}, "not among the `terms`"),
        ({"outcome": "goals", "exposure": "pair"}, "needs numbers above zero"),
        ({"exposure": "size", "family": "linear"}, "is for counts"),
        ({"frequency": "size"}, "needs counts"),
        ({"terms": ["group"], "interactions": [["group", "group"]]}, "no square"),
        ({"terms": ["group"], "reference": {"group": "d"}}, "No row has 'd'"),
        ({"terms": ["group"], "cluster": "group"}, "can get no interval"),
        ({"cluster": "pair", "errors": "classical"}, "cannot be clustered"),
    ],
)
def test_what_cannot_be_fitted_gets_its_reason(bench, fields, reason):
    with pytest.raises(Unanswerable, match=reason):
        analyse(bench, **fields)


@pytest.mark.parametrize(
    ("fields", "family", "positive"),
    [
        ({"outcome": "Y"}, "linear", None),
        ({"outcome": "won"}, "logistic", "yes"),
        ({"outcome": "sign"}, "logistic", 1),
        ({"outcome": "goals"}, "poisson", None),
        ({"outcome": "rank"}, "linear", None),
        ({"outcome": "group", "positive_class": "B"}, "logistic", "b"),
        ({"outcome": "group", **only("group", "!=", "c")}, "logistic", "b"),
    ],
)
def test_the_outcome_decides_the_family_once(bench, fields, family, positive):
    spec = bench.resolve(kind="regress", terms=["x"], **fields)
    assert (spec.family, spec.positive_class) == (family, positive)
    assert bench.resolve(**spec.model_dump()) == spec


COUNTS = {"outcome": "goals", "exposure": "size"}
ODDS = {"outcome": "won"}
CLUSTERED = {"outcome": "alike", "terms": ["shared"], "cluster": "pair"}


@pytest.mark.parametrize(
    ("step", "fields", "old", "new"),
    [
        ("sample", {"terms": ["z"]}, ".dropna(subset=columns)", ".fillna(0)"),
        ("cases", {"frequency": "rank"}, "repeat(times)", "repeat(times - 1)"),
        ("terms", ODDS, '.eq("yes")', '.eq("no")'),
        ("terms", {"terms": ["group"]}, 'reference="a"', 'reference="b"'),
        ("terms", {"terms": ["size"], "logs": ["size"]}, "np.log(", "np.log10("),
        ("terms", {"outcome": "size", "logs": ["size"]}, "np.log(", "np.log1p("),
        ("terms", COUNTS, 'np.log(data["size"])', 'data["size"]'),
        ("terms", {"interactions": [["x", "size"]]}, "X[one] * X[other]", "X[one] + X[other]"),
        ("aliased", {"terms": ["x", "twice"]}, "X = X.drop(columns=list(aliased))", ""),
        ("fit", {}, "sm.OLS(y, X)", "sm.OLS(y[:60], X[:60])"),
        ("fit", ODDS, "Binomial()", "Binomial(sm.families.links.Probit())"),
        ("fit", COUNTS, ", offset=offset", ""),
        ("fit", {"outcome": "sign"}, "var_weights=weights", "var_weights=weights**3"),
        ("spread", {}, "(Q**2).sum(axis=1)", "(Q**2).mean(axis=1)"),
        ("errors", ODDS, "fit.bse,", "fit.bse**2,"),
        ("errors", ODDS, "ppf(0.975", "ppf(0.95"),
        ("errors", ODDS, "tabulate(fit.params,", "tabulate(-fit.params,"),
        ("errors", {}, "pulls.T * variances @ pulls", "fit.cov_params().to_numpy()"),
        ("errors", COUNTS, "pd.concat([estimates, other])", "classical"),
        ("errors", CLUSTERED, "= clustered(fit, units)", "= classical, None"),
        ("coefficients", ODDS, 'np.exp(estimates["value"])', 'estimates["value"]'),
        ("margins", ODDS, "expit(rows @ fit.params)", "rows @ fit.params"),
        ("margins", COUNTS | {"terms": ["group"]}, " + offset[rows.index]", ""),
        ("margins", {"interactions": [["x", "size"]]}, "rows[one] * rows[other]", "rows[name]"),
        ("influence", {"errors": "classical"}, "y.loc[rest], X.loc[rest]", "y, X"),
    ],
)
def test_a_planted_fault_is_caught(bench, step, fields, old, new):
    with pytest.raises(Caught) as caught:
        analyse(bench, fault=(old, new), **fields)
    assert caught.value.args[0] == step


@pytest.mark.parametrize("outcome", ["y", "won", "goals"])
def test_names_and_types_change_no_figure(bench, tmp_path, outcome):
    terms = ["x", "group", "z", "sign"]
    odd = {"x": "Intercept", "z": "self", "group": 'a "b" {{1}} | `c`', "sign": "=A1", outcome: "0"}
    other = table().astype({"sign": "boolean", "z": "Float64", "goals": "Int64"})
    found = analyse(
        Bench(tmp_path, other.rename(columns=odd), ".parquet"), "0", map(odd.get, terms)
    )
    plain = analyse(bench, outcome, terms)
    assert [e.high for e in found.estimates] == pytest.approx([e.high for e in plain.estimates])
    assert "; 8 of the 80 rows have no self and are left out." in found.answer
    assert "'=A1" in found.table("coefficients")["term"].tolist()
    assert not re.search(r"\bcause|-0\.0+\b", " ".join(found.prose))


def test_neither_units_nor_letter_case_change_a_test(bench, tmp_path):
    other = table().assign(x=lambda t: 1e13 * t["x"], size=lambda t: t["size"] / 1e9)
    other.loc[::2, "won"] = other["won"].str.upper()
    found = analyse(Bench(tmp_path, other), "won", ["x", "size"])
    plain = analyse(bench, "won", ["x", "size"])
    assert [e.p for e in found.estimates] == pytest.approx([e.p for e in plain.estimates], rel=1e-4)


def test_what_an_earlier_section_left_in_the_kernel_is_not_read(bench, monkeypatch):
    later = {"outcome": "won", "terms": ["group"], **only("group", "!=", "c")}
    alone = analyse(bench, **later)
    monkeypatch.setattr(bench, "loaded", analyse(bench, "goals", ["group", "x"]).kernel)
    assert analyse(bench, **later).prose == alone.prose


@pytest.mark.parametrize("seed", range(4))
def test_small_tables_with_much_separation_get_finite_intervals(tmp_path, seed):
    rng = np.random.default_rng(seed)
    tiny = pd.DataFrame({"year": rng.integers(1990, 2020, 12), "group": [*"aaaaaabbbccc"]})
    tiny["y"] = rng.poisson(3, 12) * (tiny["group"] != "b") * (tiny["year"] > 2000)
    fields = {"family": "poisson", "interactions": [["group", "year"]]}
    found = analyse(Bench(tmp_path, tiny), terms=["group"], **fields)
    assert found.warned("separation")
    assert np.isfinite(found.kernel["estimates"][["low", "high", "p"]]).all(axis=None)


def test_a_far_out_row_overflows_nothing(tmp_path):
    far = table()
    far.loc[0, ["x", "won"]] = [-1e5, "no"]
    found = analyse(Bench(tmp_path, far), "won", draws=True)
    near = analyse(Bench(tmp_path, far[1:]), "won")
    assert found.estimates[0].value == pytest.approx(near.estimates[0].value, rel=1e-4)


def test_codes_one_and_two_are_told_as_two_groups(tmp_path):
    coded = table().assign(sign=lambda t: t["sign"] + 1)
    found = analyse(Bench(tmp_path, coded), "won", ["sign"])
    shares = coded["won"].eq("yes").groupby(coded["sign"]).mean()
    assert found.kernel["margins"]["value"].iloc[0] == pytest.approx(shares[2] - shares[1])
    assert "where sign is 2, against where it is 1" in found.answer


def test_units_that_all_agree_give_no_interval_of_zero_width(tmp_path):
    paired = table().assign(arm=[0, 1] * (ROWS // 2), sex=lambda t: t["pair"] % 2)
    with pytest.raises(Unanswerable, match="can get no interval"):
        analyse(Bench(tmp_path, paired), "sex", ["arm"], cluster="pair")


def test_an_estimate_of_nothing_has_no_sign_and_no_exponent(tmp_path):
    crossed = pd.DataFrame({"x": np.repeat(np.arange(2001, 2006), 7), "y": [*range(1, 8)] * 5})
    assert "differs by 0.00 (95% interval -0." in analyse(Bench(tmp_path, crossed)).answer


def test_every_estimate_of_a_wide_model_is_reported(tmp_path):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(95, 60))).add_prefix("v")
    terms = [*wide, "group"]
    wide = wide.assign(y=table()["y"], group=table()["group"])
    names = [each.name for each in analyse(Bench(tmp_path, wide), "y", terms).estimates]
    assert names == [*terms[:-1], "group[b]", "group[c]"]


def test_two_regressions_share_a_notebook_that_verifies(tmp_path):
    specs = [
        {"kind": "regress", "outcome": "sign", "terms": ["x", "group"], "cluster": "pair"},
        {"kind": "regress", "outcome": "y", "terms": ["group", "z"]},
    ]
    result = synthetic.completed(tmp_path, synthetic.saved(tmp_path, t=table()), "", spec=specs)
    assert (result.task.kind, result.rows_used) == ("regress", ROWS)
    assert [each.measure for each in result.estimates] == ["odds_ratio"] * 3 + ["coefficient"] * 3
    assert {"coefficients", "coefficients_2"} <= set(result.tables)
    assert result.answer.count("Firth") == 1
    assert nbpilot("verify", result.folder).returncode == 0
