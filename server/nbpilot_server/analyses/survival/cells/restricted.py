# %% independent
slot[influence]


# %%
def restricted_mean(name):
    """The area under a group's curve up to `horizon`, and each row's pull on it."""
    curve = curves[name]
    areas = np.diff(np.r_[0, curve.index, horizon].clip(max=horizon)) * np.r_[1, curve["share"]]
    return areas.sum(), influence(parts[name], curve, areas.sum() - areas.cumsum()[:-1])


base, base_pulls = restricted_mean(slot[reference])
means = {slot[reference]: {"mean": base}}
for name in slot[others]:
    mean, pulls = restricted_mean(name)
    gap, margin = mean - base, margin_of(pulls, -base_pulls)
    means[name] = {"mean": mean, "difference": gap, "low": gap - margin, "high": gap + margin}
restricted = pd.DataFrame(list(means.values()), list(means))
restricted
