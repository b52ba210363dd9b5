NUMBERS = slot[numbers]
# %% categories
CATEGORIES = slot[categories]
# %%


def measure(table):
    """The columns that the segments may rest on."""
    # %% recoded
    table = table.copy()
    slot[recoding]
    # %%
    kinds = slot[kinds]
    return table[list(kinds)].astype(kinds).replace([np.inf, -np.inf], np.nan)


measured = measure(slot[units]).dropna(how="all")
sample = measured.sample(min(len(measured), slot[most]), random_state=SEED)
lacking, ranks = sample[NUMBERS].isna().any(axis=1), sample[NUMBERS].rank(pct=True)
seen = {
    "measured": len(measured),
    "incomplete": measured.isna().any(axis=1).sum(),
    "sample": len(sample),
    "complete": (~lacking).sum(),
    # How far rows that lack a number differ from the rest, in standard errors.
    "lean": ((ranks[lacking] - 0.5).mean().abs() * np.sqrt(12 * ranks[lacking].count())).max(),
    "different": len(sample.drop_duplicates()),
}
# %% several_categories
codes = {name: sample[name].factorize()[0] for name in CATEGORIES}
ties = [  # the first category fixes the second, as a city does its country
    (one, other)
    for one in codes
    for other in codes
    if one != other and len(np.unique(codes[one] * 10**4 + codes[other])) == len(set(codes[one]))
]
