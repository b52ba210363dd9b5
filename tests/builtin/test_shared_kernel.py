"""The sections of a notebook share a kernel, and none may go by what an earlier one left in it."""

from builtin.stepping import Bench
from corpus.studies import stores

SPECS = [
    {"kind": "compare", "outcome": "sales", "group": "region"},
    {"kind": "effect", "outcome": "sales", "treatment": "pilot", "period": "post"},
    {"kind": "regress", "outcome": "promo", "terms": ["price", "region"]},
    {"kind": "explore", "columns": ["sales", "footfall"]},
    {"kind": "survival", "time": "footfall", "event": "promo", "group": "region"},
    {"kind": "forecast", "target": "sales", "series": ["store_id"], "horizon": 3},
    {"kind": "outliers", "columns": ["sales"], "time": "month", "series": ["store_id"]},
    {"kind": "cohorts", "entity": "store_id", "time": "month", "interval": "year"},
    {"kind": "compare", "outcome": "promo", "group": "post", "independent": True},
    {"kind": "effect", "outcome": "promo", "treatment": "post", "unadjusted": True},
    {"kind": "regress", "outcome": "price", "terms": ["staff"], "independent": True},
    {"kind": "explore", "columns": ["price", "staff"], "independent": True},
    {"kind": "survival", "time": "price", "event": "post", "independent": True},
    {"kind": "forecast", "target": "price", "interval": "quarter", "aggregate": "mean"},
    {"kind": "outliers", "columns": ["price"]},
]


def test_each_gives_the_same_after_the_others_as_alone(tmp_path):
    table = stores().head(16 * 36)
    alone, shared = Bench(tmp_path, table), Bench(tmp_path, table)
    for spec in SPECS:
        first, second = alone.analyse(**spec), shared.analyse(**spec)
        assert (second.prose, second.estimates) == (first.prose, first.estimates), spec
        shared.loaded = second.kernel
