# %% numbers
def knee(values):
    """The k for which asinh(x / k), a logarithm that can take 0, best removes a right skew."""
    values = values.clip(*values.quantile([0.025, 0.975]))
    if values.nunique() < 6 or values.skew() < 0.75:
        return np.nan
    shares = [0.02, 0.25, 0.5, 0.75] if values.min() > 0 else [0.5, 0.75]
    knees = values[values != 0].abs().quantile(shares)
    left, best = min((abs(np.arcsinh(values / k).skew()), k) for k in knees)
    return best if left < 0.75 * values.skew() else np.nan


def unskewed(table):
    return np.arcsinh(table[NUMBERS] / knees).fillna(table[NUMBERS])


knees = sample[NUMBERS].apply(knee).astype(float)
skewed = list(knees.dropna().index)
even = unskewed(sample)
centre = even.median()
scale = (even.quantile(0.95) - even.quantile(0.05)) / 3.3  # a deviation that outliers do not move
scale = scale.where(scale > 0, even.std()).where(even.std() > 0, 1)
# %% categories


def commonest(values):
    return values.value_counts(sort=False).sort_values(ascending=False, kind="stable")


levels = [
    (name, level)
    for name in CATEGORIES
    for level, count in commonest(sample[name]).head(slot[most_levels]).items()
    if count >= max(2, len(sample) / 100) and level
]
# %%


def encode(table):
    """Its columns are pairs of a name and a level. That of a number is empty."""
    # %% numbers
    scaled = (unskewed(table) - centre) / scale
    columns = {(name, ""): scaled[name] for name in NUMBERS}
    # %% only_categories
    columns = {}
    # %% categories
    columns |= {(name, level): table[name].isin([level]) for name, level in levels}
    # %%
    return pd.DataFrame(columns, dtype=float)


encoded = encode(sample)
width = encoded.shape[1]
