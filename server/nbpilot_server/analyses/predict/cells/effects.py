# %% regression
unseen, observed = np.concatenate([blended, predicted]), data[TARGET].astype(float)
# %% classification
unseen = 100 * np.concatenate([blended, predicted])[:, CLASSES.get_loc(slot[shown_class])]
observed = 100.0 * data[TARGET].eq(slot[shown_class])
# %%
outcomes = observed.to_frame("observed")
outcomes["predicted"] = pd.Series(unseen, train.index[checked].append(holdout.index))
shown = slot[columns]
groups, effects, alike = data[shown].astype("string").fillna("empty"), {}, {}
# %% amounts
amounts = slot[amounts]
for name in amounts:  # in fifths, each named by its range
    fifths = data[name].dropna().groupby(np.ceil(5 * data[name].rank(pct=True)))
    low, high = (fifths.transform(end).map(short) for end in ("min", "max"))
    groups.loc[low.index, name] = low.where(low == high, low + " to " + high)
# %%
fig, _ = plt.subplots(slot[down], slot[across], figsize=(6.5, slot[height]), sharex=True)
for name, ax in zip(shown, fig.axes, strict=True):
    by_group = outcomes.loc[data[name].sort_values().index].groupby(groups[name], sort=False)
    means = by_group.mean().assign(error=by_group["observed"].sem())
    effects[name] = means = means[by_group.size() >= slot[fewest]]
    # %% many
    if len(means) > 6:
        effects[name] = means = means.sort_values("observed").iloc[np.r_[:3, -3:0]]
    # %%
    means.iloc[::-1, :2].rename(lambda text: text[:24]).plot.barh(
        ax=ax, title=name, ylabel="", legend=False
    )
    # %% alike
    # The highest group less the lowest, where both occur in one group of each other column.
    rows = groups[groups[name].isin(means["observed"].agg(["idxmin", "idxmax"]))]
    is_high = rows.pop(name).eq(means["observed"].idxmax()).astype(float)
    # %% shared_range
    # A fifth can span a gap between the two, so only the range that they share counts.
    others = data.loc[rows.index, rows.columns.intersection(amounts)].astype(float)
    sides = others.groupby(is_high)
    is_high = is_high[~(others.lt(sides.min().max()) | others.gt(sides.max().min())).any(axis=1)]
    # %% alike
    weight = is_high - is_high.groupby([rows[other] for other in rows]).transform("mean")
    alike[name] = {"overlap": weight @ weight, "spread": observed[rows.index].std()}
    alike[name]["gap"] = weight @ observed[weight.index] / max(weight @ weight, 1e-9)
    # %%
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2)
fig.supxlabel(slot[label], fontsize=11)
plt.show()
