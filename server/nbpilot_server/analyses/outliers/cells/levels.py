FEWEST_PEERS = slot[fewest]
categories = rows[slot[categories]].astype(object)
# %% respelt
categories = categories.replace(slot[spellings])
# %%
categories = categories.apply(lambda labels: pd.factorize(labels, use_na_sentinel=False)[0])


def is_cut_from(x, peers):
    """Whether the groups are mere bands of the column, each starting where the last one ends."""
    ends = x.groupby(peers).agg(["min", "max"]).sort_values("min")
    gaps = (ends["min"].shift(-1) - ends["max"]).dropna()
    near = np.maximum((ends["max"] - ends["min"])[gaps.index] / 10, 1.01 * steps[x.name])
    is_spread = (ends["max"] > ends["min"]).all()
    return is_spread and (gaps >= 0).all() and (gaps <= near).mean() > 0.5


def explained(x, peers):
    """Like R squared, but from medians. A group that is too small explains nothing."""
    grouped = x.groupby(peers)
    centre = grouped.transform("median").where(grouped.transform("size") >= FEWEST_PEERS)
    left, whole = ((x - each).abs().sum() for each in (centre.fillna(x.median()), x.median()))
    return 1 - (left / whole) ** 2 if whole else 0


shares = pd.DataFrame(0.0, scores.columns, categories.columns)
for name in scores:
    x = usable[name][scores[name] <= CUT]
    x = x.sample(min(len(x), 20_000), random_state=SEED)
    for category, peers in categories.loc[x.index].items():
        if not is_cut_from(x, peers):
            shares.loc[name, category] = explained(scaled(x, knees[name]), peers)
set_by = shares.idxmax(axis=1)[shares.max(axis=1) > 0.6].head(100).to_dict()
