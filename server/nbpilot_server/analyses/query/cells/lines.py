slot[labels]


dated = answer.dropna(subset=slot[time]).copy()
# %% periods
dated[slot[time]] = dated[slot[time]].dt.start_time
# %% series
series = [part for _, part in dated.groupby(slot[series], dropna=False, observed=True)]
# %% largest
series = sorted(series, key=lambda part: -part[slot[size]].abs().sum())[: slot[most]]
# %% single
figure, axis = plt.subplots()
# %% one
axis.plot(dated[slot[time]], dated[slot[column]], marker=".")
# %% many
for part in series:
    axis.plot(part[slot[time]], part[slot[column]], marker=".")
# %% single
axis.set_title(slot[title])
axis.yaxis.set_major_formatter(slot[format])
# %% several
panels = slot[panels]
figure, axes = plt.subplots(len(panels), figsize=(9, 2.2 * len(panels)), sharex=True)
for axis, (column, form) in zip(axes, panels.items(), strict=True):
    for part in slot[parts]:
        axis.plot(part[slot[time]], part[column], marker=".")
    axis.set_title(column)
    axis.yaxis.set_major_formatter(form)
# %% series
names = [labels_of(part[slot[series]].head(1))[0] for part in series]
figure.legend(axis.lines, names, loc="outside right upper")
# %% numbers
axis.locator_params(axis="x", integer=True)
# %%
plt.show()
