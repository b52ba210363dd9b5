"""The part of a saved model that checks raw tables and makes rows of them, with no model fitted."""

import cloudpickle
import pandas as pd

from builtin.histories import Firm
from nbpilot_server.analyses.predict.inputs_of_histories import Histories


def gathering(folder, tables, problem="", **spec):
    outcome = Firm(folder, tables).build(problem, **spec)
    for source in Histories(None, outcome.history).checks():
        exec(source, outcome.kernel)
    (folder / "gathered.pkl").write_bytes(cloudpickle.dumps(outcome.kernel["gathered"]))
    return pd.read_pickle(folder / "gathered.pkl")


def _in_cents(rows, since):
    return rows.assign(amount=rows["amount"].mask(rows["invoice_date"] >= since, lambda x: x * 100))


def _strangers(rows, of_ten):
    keys = rows["customer_id"]
    return rows.assign(customer_id=keys.mask(rows["invoice_id"] % 10 < of_ten, keys.str.lower()))


FAULTS = {
    "In cents": (lambda rows: _in_cents(rows, "2000"), "Column 'amount'"),
    "In cents since last month": (lambda rows: _in_cents(rows, "2024-09"), "Column 'amount'"),
    "Dates as milliseconds": (
        lambda rows: rows.astype({"invoice_date": "M8[ms]"}).astype({"invoice_date": "int64"}),
        "'invoice_date' had dates",
    ),
    "No key is known": (lambda rows: _strangers(rows, 10), "100% of 'customer_id'"),
    "Half the keys are unknown": (lambda rows: _strangers(rows, 5), "match nobody"),
    "Ends two months early": (lambda rows: rows.query("invoice_date < '2024-08'"), "days before"),
    "Only the last six months": (lambda rows: rows.query("invoice_date >= '2024-04'"), "cut short"),
    "Two rows in three are lost": (lambda rows: rows[::3], "seem missing"),
    "Every row twice": (lambda rows: pd.concat([rows, rows]), "repeat another"),
}
"""Of a business's invoices up to 2024-09-30, with words of what should be said."""
