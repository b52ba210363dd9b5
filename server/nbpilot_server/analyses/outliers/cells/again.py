# %% grouped
def group_median(x):
    return x.groupby(peers).transform("median"), 1


left_aside = {}
# %% timed
in_time = {}
# %%
known, added = pd.concat([each.reindex(columns=["column"]) for each in findings])["column"], 0
# %% grouped
for name, category in set_by.items():
    peers, x = categories[category], values[name].mask(coded[name])
    is_heaped = is_heap(x, peers)
    left_aside[name] = x.where(is_heaped).groupby(peers).transform("first")
    x = x.mask(is_heaped)
    x = x.where(x.groupby(peers).transform("count") >= FEWEST_PEERS)
    if not x.count():
        continue
    knee = best_knee(x, group_median)
    judged = judge(x, group_median(scaled(x, knee))[0], peers, knee)
    judged = with_ordinary_range(judged, peers).assign(kind="group")
# %% timed
for name in scores:
    x = values[name].mask(coded[name]).where(when.notna())
    x = x.mask(is_heap(x, peers))
    if not x.count():
        continue
    knee = best_knee(earliest(x), expectation)
    centre, leeway = expectation(scaled(x, knee))
    in_time[name] = unscaled(centre, knee)
    judged = judge(x, centre, by_level(centre, peers), knee, leeway).assign(kind="time")
    # %%
    is_new = (judged["score"] > CUT) & ~judged.index.isin(known.index[known == name])
    findings.append(judged[is_new])
    added += is_new.sum()
print(f"Further values that are flagged: {added:,}")
