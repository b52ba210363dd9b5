# %% cut
def cut(label):
    return label if len(label) < 21 else f"{label[:12]}…{label[-7:]}"


# %% intervals
def intervals(axis, rows, scale):
    """Each difference with its interval, beside the line of no change."""
    places = np.arange(len(rows))
    axis.hlines(places, scale * rows["low"], scale * rows["high"])
    axis.plot(scale * rows["difference"], places, "o")
    axis.axvline(0, color="grey", linewidth=0.8)
    axis.set_yticks(places, slot[ticks])
    axis.set_ylim(len(rows) - 0.5, -0.5)
    axis.locator_params(axis="x", nbins=5)


# %% several
panels = slot[panels]
figure, axes = plt.subplots(len(panels), figsize=(6.5, slot[height]))
for axis, (name, (label, scale)) in zip(axes, panels.items(), strict=True):
    intervals(axis, contrasts[contrasts["outcome"] == name].head(12), scale)
    axis.set_xlabel(label)
# %% both
figure, (axis, below) = plt.subplots(2, figsize=(6.5, slot[height]), height_ratios=slot[heights])
# %% alone
figure, axis = plt.subplots(figsize=(6.5, slot[height]))
# %% groups
shown = slot[shown]
# %% dots
y, rng = values[slot[name]].dropna(), np.random.default_rng(SEED)
for place, level in enumerate(shown):
    own = y[group == level]
    own = own.sample(min(len(own), slot[most]), random_state=SEED)
    axis.plot(own, place + rng.uniform(-0.2, 0.2, len(own)), ".", color="0.55", alpha=0.5)
# %% lines
y, both = values[slot[name]].dropna(), side_by_side(slot[name])[shown]
both = both.sample(min(len(both), slot[most]), random_state=SEED)
axis.plot(both.to_numpy().T, range(len(shown)), ".-", color="0.55", linewidth=0.6, alpha=0.5)
# %% means
axis.plot(described.loc[slot[name], "mean"][shown], range(len(shown)), "D", ms=9, mec="white")
# %% long_tail
axis.set_xscale("symlog", linthresh=y.abs()[y != 0].median())
# %% means
axis.xaxis.set_major_formatter("{x:,.10g}")
# %% bars
bars = axis.barh(range(len(shown)), 100 * described.loc[slot[name], "mean"][shown], height=0.6)
axis.bar_label(bars, fmt=slot[form], padding=3)
axis.margins(x=0.15)
# %% answers
shares = answers.loc[shown]
# %% labels
shares = described["mean"].unstack("outcome").loc[shown]
# %% stacked
(100 * shares).plot.barh(ax=axis, stacked=True, legend=False, colormap=slot[colours], ec="white")
figure.legend(axis.containers, [cut(str(n)) for n in shares], loc="outside upper left", ncols=3)
axis.set_xlim(0, 100)
# %% groups
axis.set_yticks(range(len(shown)), [cut(level) for level in shown])
axis.set(xlabel=slot[label], ylabel=slot[group], ylim=(len(shown) - 0.5, -0.5))
# %% gaps
intervals(slot[axis], slot[rows], slot[scale])
slot[axis].set_xlabel(slot[difference])
# %%
plt.show()
