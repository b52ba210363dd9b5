name = slot[subject]
data = rows.dropna(subset=slot[columns])
# %% rate
data = data.assign(**{name: data[name].eq(slot[yes]).astype(float)})
found += "Its mean is the share that is " + str(slot[yes]) + ".\n"
# %% gaps
found += f"{name} is missing in {len(rows) - len(data):,} of {len(rows):,} rows.\n"
# %% span
found += f"{name} runs from {data[name].min()} to {data[name].max()}.\n"
# %% distribution
data[name].plot.hist(bins=30, title=name)
found += f"{name}:\n{as_text(data[name].describe())}\n"
# %% counts
counts = data[name].value_counts()
counts.head(20).plot.bar(title=name)
found += as_text(pd.DataFrame({"rows": counts, "share": counts / len(data)})) + "\n"
# %% groups
groups = data.groupby(slot[by])[name].agg(["count", "mean", "median", "std"])
groups["mean"].nlargest(20).plot.bar(title=f"Mean of {name}")
found += f"{name}:\n{as_text(groups.sort_values('mean', ascending=False))}\n"
# %% crosstab
shares = pd.crosstab(data[slot[by]], data[name], normalize="index")
shares.plot.bar(stacked=True, title=f"Shares of {name}")
found += f"The shares of {name} in each group:\n{as_text(shares)}\n"
# %% relation
other = slot[by]
data.plot.scatter(other, name, s=8, alpha=0.5)
pearson, spearman = (data[name].corr(data[other], way) for way in ("pearson", "spearman"))
found += (
    f"In {len(data):,} rows, {name} and {other} have a correlation of {pearson:.2f}, and of "
    f"{spearman:.2f} by ranks. That need not be a cause.\n"
)
# %% trend
when = data[slot[clock]]
if when.dtype.kind == "M":
    days = (when.max() - when.min()).days
    when = when.dt.to_period("Y" if days > 1500 else "M" if days > 90 else "D")
means = data.groupby([when, *slot[series]])[name].mean()
means = means.unstack() if means.index.nlevels > 1 else means.to_frame()
means.plot(title=f"Mean of {name}")
found += f"The mean of {name} in each period:\n{as_text(means, 50)}\n"
# %%
plt.show()
