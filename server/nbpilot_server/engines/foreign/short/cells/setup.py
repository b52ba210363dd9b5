import matplotlib.pyplot as plt
import numpy as np

SEED = slot[seed]


def short(number):
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"


def as_text(table, most=20):
    """For the answer, which is printed."""
    rest = f"\nand {len(table) - most:,} more rows" if len(table) > most else ""
    return table.head(most).to_string(float_format=short) + rest


plt.rc("figure", figsize=(9, 3.4), autolayout=True)
plt.rc("text", parse_math=False)
