# %% independent
slot[influence]


# %%
def restricted_mean(rows, curve):
    """The area under the curve up to `horizon`, and each row's pull on it."""
    areas = np.diff(np.r_[0, curve.index, horizon].clip(max=horizon)) * np.r_[1, curve["share"]]
    return areas.sum(), influence(rows, curve, areas.sum() - areas.cumsum()[:-1])


known = medians.index[medians["event-free"].notna()]
means = {name: restricted_mean(parts[name], curves[name]) for name in known}
restricted = {
    name: {"mean": mean, "mean low": mean - margin_of(pull), "mean high": mean + margin_of(pull)}
    for name, (mean, pull) in means.items()
}
# %% groups
reference = slot[reference]
for name in known.drop([slot[everyone], reference]):
    gap = means[name][0] - means[reference][0]
    margin = margin_of(means[name][1], -means[reference][1])
    restricted[name] |= {"difference": gap, "low": gap - margin, "high": gap + margin}
# %%
restricted = pd.DataFrame(list(restricted.values()), list(restricted))
restricted
