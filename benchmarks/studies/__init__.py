"""What `analyses.py` needs to measure an analysis: one module for each kind of spec.

SIMULATIONS: {name: function(rng, is_real) -> Trial}. With `is_real` false there is no effect.
spec_for(table, draw) -> a spec for a public table, or None if the table is of no use to the kind.
SIZES and sized(size) -> a table of that size and a spec, for time and memory.
"""

from typing import NamedTuple

import pandas as pd


class Trial(NamedTuple):
    table: pd.DataFrame
    spec: dict
    truth: float
    """Of the headline estimate, which is the first."""
