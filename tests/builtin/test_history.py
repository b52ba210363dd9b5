"""The table that is made from histories, against the truth of seeded businesses."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import nbpilot_client
from builtin.histories import Firm
from builtin.stepping import Caught
from builtin.synthetic import completed
from corpus.firms import flagged, gym, log, orders_alone, retail, software, unlisted
from nbpilot_server.errors import Unanswerable
from support.business import by_hand, saved
from support.runs import prose_of

CHURN = "Who will churn in the 60 days after 2024-04-30?"
LAPSE = "Who will stop ordering in the 60 days after 2024-04-30?"
DAY, WINDOW_END = "2024-04-30", "2024-06-29"


@pytest.fixture(scope="module")
def firm(tmp_path_factory):
    return Firm(tmp_path_factory.mktemp("software"), software())


@pytest.fixture(scope="module")
def built(firm):
    return firm.build(CHURN)


def on(outcome, day):
    rows = outcome.rows
    return rows[rows["as_of"] == day].set_index(outcome.spec.entity)


def test_rows_labels_and_features_are_those_made_by_hand(built):
    assert built.history.dates[-3:] == ["2023-12-31", "2024-02-29", DAY]
    for day in built.history.dates:
        ours, theirs = on(built, day), by_hand(software(), day, 60)
        names = {
            "churn_in_60_days": "label",
            "days_since_signup_date": "tenure",
            "tickets_count_30d": "tickets_30",
            "tickets_count_90d": "tickets_90",
            "invoices_days_to_paid_date_90d": "wait",
        }
        assert ours.index.tolist() == theirs.index.tolist()
        np.testing.assert_allclose(ours[[*names]], theirs[[*names.values()]])
        np.testing.assert_allclose(np.log(ours["invoices_amount_mean_90d"]), theirs["spend"])
    assert "`plan`, `region`, `amount` and `priority`" in built.history.trust[0]


def test_silence_is_the_label_where_there_are_only_transactions(tmp_path):
    built = Firm(tmp_path, orders_alone()).build(LAPSE)
    for day in built.history.dates:
        ours, theirs = on(built, day), by_hand(orders_alone(), day, 60).sort_index()
        assert ours.index.tolist() == theirs.index.tolist()
        names = ["no_orders_in_60_days", "orders_days_since_last", "orders_total_mean_90d"]
        np.testing.assert_allclose(ours[names], theirs[["label", "recency", "spend_90"]])


@pytest.mark.parametrize("shape", [gym, log, unlisted])
def test_other_shapes_and_names_give_the_same_rows_and_labels(built, tmp_path, shape):
    other = Firm(tmp_path, shape()).build(CHURN)
    assert other.history.counts == built.history.counts
    assert other.rows[other.history.label].tolist() == built.rows["churn_in_60_days"].tolist()


def tampered(tables, day, how):
    """With all that is dated after the day deleted, or else moved and given other values."""
    rng, changed = np.random.default_rng(0), {}
    for name, table in tables.items():
        table = table.copy()
        dates = [column for column in table if table[column].dtype.kind == "M"]
        is_later = {c: table[c].dt.tz_localize(None).dt.normalize() > day for c in dates}
        is_new = is_later[dates[0]] if dates else np.zeros(len(table), bool)
        for column, later in is_later.items():
            moved = table[column] + pd.to_timedelta(rng.integers(0, 9, len(table)), "D")
            table[column] = table[column].mask(later, pd.NaT if how == "delete" else moved)
        for column in {"amount", "fee", "total", "priority", "channel", "plan"} & {*table}:
            table[column] = table[column].mask(
                is_new, "odd" if table[column].dtype != float else 1e6
            )
        changed[name] = table[~is_new] if how == "delete" else table
    return changed


@pytest.mark.parametrize(
    ("shape", "problem"), [(software, CHURN), (gym, CHURN), (orders_alone, LAPSE)]
)
def test_nothing_after_the_last_window_matters_and_nothing_after_a_rows_day(
    tmp_path, shape, problem
):
    built = Firm(tmp_path, shape()).build(problem)
    snapshot, tables = built.kernel["snapshot"], built.kernel["tables"]
    for how in ("delete", "change"):
        again = Firm(tmp_path, tampered(shape(), WINDOW_END, how)).build(problem)
        assert again.cells[1:] == built.cells[1:]
        assert_frame_equal(again.rows, built.rows)
        day = built.history.dates[2]
        assert_frame_equal(snapshot(tampered(tables, day, how), day), snapshot(tables, day))


@pytest.mark.parametrize(
    ("fault", "sentence"),
    [
        (("rows = rows[day(rows[date]) <= as_of]", "pass"), "agree with a direct count"),
        (("is_past = day(rows[column]) <= as_of", "is_past = rows[column].notna()"), "Erasing"),
        (
            (
                'rows.join(made.add_prefix("tickets_"))',
                'rows.join(made.add_prefix("tickets_")).join(tables["tickets"]'
                '.set_index("customer_id")["priority"].eq("high"))',
            ),
            "No join multiplied rows",
        ),
        ((" & ~who.isin(over)", ""), "once their `churn_date` has come"),
        (("who.isin(begun) & ", ""), "Erasing|before their `signup_date`"),
        (("end, days=60", "end, days=30"), "The labels of"),
    ],
)
def test_a_planted_fault_stops_the_run(firm, fault, sentence):
    with pytest.raises(Caught, match=sentence):
        firm.build(CHURN, fault=fault)


@pytest.mark.parametrize("until", ["2024-04-30", "2024-06-20"])
def test_a_window_that_is_not_over_gives_no_label(built, tmp_path, until):
    early = Firm(tmp_path, software(until=until)).build(CHURN)
    assert early.history.test_date == "2024-02-29"
    assert on(early, DAY)["churn_in_60_days"].isna().all()
    assert_frame_equal(on(early, DAY).iloc[:, :-1], on(built, DAY).iloc[:, :-1])
    assert_frame_equal(on(early, "2024-02-29"), on(built, "2024-02-29"))


def test_dates_that_are_only_scheduled_or_stand_for_never_do_not_end_the_window(tmp_path):
    tables = software(until=DAY)
    staying = tables["customers"].index[tables["customers"]["churn_date"].isna()]
    ahead = pd.to_datetime(["2024-05-15", "2024-06-10", "2024-07-01", "2099-12-31"])
    tables["customers"].loc[staying[:4], "churn_date"] = ahead
    assert Firm(tmp_path, tables).build(CHURN).history.test_date == "2024-02-29"


def test_outcomes_recorded_for_one_window_alone_are_tested_on_other_customers(tmp_path):
    people = software(800, until=WINDOW_END)["customers"]
    tables = software(800, until=DAY) | {"customers": people[~(people["churn_date"] <= DAY)]}
    built = Firm(tmp_path, tables).build(CHURN)
    assert built.history.dates == [DAY]
    assert built.rows["churn_in_60_days"].sum() == by_hand(software(800), DAY, 60)["label"].sum()
    assert built.warned("tested on other customers of that day")
    assert built.warned("belong to nobody in")


def test_columns_that_were_written_afterwards_are_not_inputs(tmp_path):
    tables = software(600)
    people, asks = tables["customers"], tables["tickets"]
    last = tables["invoices"].groupby("customer_id")["invoice_date"].max()
    has_left = people["churn_date"].notna()
    tables["customers"] = people.assign(
        status=np.where(has_left, "gone", "here"),
        flag_7=np.where(has_left, "x", "y"),
        last_billed=people["customer_id"].map(last),
        email=people["customer_id"] + "@example.com",
    )
    tables["tickets"] = asks.assign(
        rating=(asks["ticket_id"] % 5).where(asks["closed_date"].notna())
    )
    built = Firm(tmp_path, tables).build(CHURN)
    assert set(built.history.own.left_out) == {"status", "flag_7", "last_billed", "email"}
    assert built.history.own.plain == ["plan", "region"]
    known = tables["tickets"].query("closed_date <= @DAY").groupby("customer_id")["rating"].mean()
    ratings = on(built, DAY)["tickets_rating_mean"]
    np.testing.assert_allclose(ratings, known.reindex(ratings.index))


def test_lines_take_their_customer_and_date_from_orders_and_look_up_their_products(tmp_path):
    tables = retail(150)
    built = Firm(tmp_path, tables).build(LAPSE)
    lines = tables["order_lines"].merge(tables["orders"]).merge(tables["products"])
    toys = lines[lines["ordered_at"] < "2024-05-01"].assign(is_toy=lines["category"] == "toys")
    found = on(built, DAY)["order_lines_category_toys_share"]
    np.testing.assert_allclose(found, toys.groupby("customer_id")["is_toy"].mean()[found.index])


def test_a_label_without_a_date_is_predicted_from_what_was_known_on_the_day(tmp_path):
    built = Firm(tmp_path, flagged()).build("Predict churned as of 2024-06-30")
    wanted = by_hand(software(), "2024-06-30", 62)
    rows = built.rows.set_index("customer_id")
    np.testing.assert_allclose(
        rows[["churned", "tickets_count_90d"]], wanted[["label", "tickets_90"]]
    )


def test_rows_without_dates_are_summed_up_unasked(tmp_path):
    tables = flagged()
    bills = tables["invoices"][["customer_id", "amount"]]
    built = Firm(tmp_path, {"customers": tables["customers"], "bills": bills}).build(
        "Predict churned"
    )
    totals = bills.groupby("customer_id")["amount"].sum()[tables["customers"]["customer_id"]]
    np.testing.assert_allclose(built.rows["bills_amount_total"], totals)


def test_a_filter_selects_customers_and_not_rows(firm, built):
    urgent = firm.build(
        target="churn_date",
        as_of=DAY,
        within_days=60,
        where=[{"column": "priority", "value": "high"}],
    )
    wanted = on(built, DAY).query("tickets_priority_high_share > 0")
    assert_frame_equal(on(urgent, DAY), wanted)


def test_what_only_the_kernel_can_see_stops_it_with_a_reason(firm, tmp_path):
    with pytest.raises(Unanswerable, match="too short to see what followed any day for 1095 days"):
        firm.build("Who will churn in the next 3 years?")
    with pytest.raises(Unanswerable, match="data ends on 2024-08-31, well before 2024-09-30"):
        firm.build("Who will churn in the 60 days after 2024-09-30?")
    tables = software()
    twice = pd.concat([tables["customers"], tables["customers"].head(2).assign(plan="other")])
    with pytest.raises(Unanswerable, match="has 2 further rows with the same key"):
        Firm(tmp_path, tables | {"customers": twice}).build(CHURN)


def test_a_subscriptions_reason_for_leaving_waits_for_its_date(built, tmp_path):
    tables = software()
    people = tables["customers"]
    subscriptions = people[["customer_id", "plan"]].assign(
        started=people["signup_date"],
        cancelled_at=people["churn_date"],
        price_cut=people["churn_date"].dt.day,
    )
    tables |= {"customers": people.iloc[:, :2], "subscriptions": subscriptions}
    other = Firm(tmp_path, tables).build(CHURN)
    assert other.history.counts == built.history.counts
    assert other.rows["subscriptions_price_cut_mean"].isna().all()


def test_rows_dated_by_month_stand_for_whole_months(tmp_path):
    orders = orders_alone()["orders"]
    months = orders["ordered_at"].dt.to_period("M").dt.start_time
    totals = orders.groupby(["buyer", months])["total"].sum().reset_index()
    built = Firm(tmp_path, {"orders": totals}).build("Who will stop ordering in the next 3 months?")
    assert built.history.dates[-3:] == ["2024-02-29", "2024-05-31", "2024-08-31"]
    stayed = on(built, "2024-05-31").index.isin(totals.query("ordered_at >= '2024-06'")["buyer"])
    assert (on(built, "2024-05-31")["no_orders_in_90_days"] != stayed).all()


def test_a_run_ranks_those_at_risk_now_and_a_later_question_gets_the_plain_table(tmp_path):
    tables = software(500)
    result = completed(tmp_path, saved(tables, tmp_path), "Who will churn in the next 60 days?")
    assert (result.task.validation, result.task.target) == ("temporal", "churn_in_60_days")
    assert not result.warnings and "On another day" in prose_of(result.folder)
    ranking = pd.read_csv(tmp_path / "run/results/ranking.csv")
    staying = tables["customers"].query("churn_date.isna()")
    assert sorted(ranking["customer_id"]) == staying["customer_id"].tolist()
    reply = nbpilot_client.ask(result, "What is the total amount?")
    assert f"{tables['invoices']['amount'].sum():,.0f}"[:-1] in reply.reply
