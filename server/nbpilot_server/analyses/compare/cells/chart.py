def intervals(axis, rows, scale):
    """Each difference with its interval, beside the line of no change."""
    places = np.arange(len(rows))
    axis.hlines(places, scale * rows["low"], scale * rows["high"])
    axis.plot(scale * rows["difference"], places, "o")
    axis.axvline(0, color="grey", linewidth=0.8)
    axis.set_yticks(places, slot[ticks])
    axis.set_ylim(len(rows) - 0.5, -0.5)
    axis.locator_params(axis="x", nbins=5)


def cut(label):
    return label if len(label) < 25 else f"{label[:14]}…{label[-9:]}"


# %% several
panels = slot[panels]
figure, axes = plt.subplots(len(panels), figsize=(9, slot[height]))
for axis, (name, (title, scale)) in zip(axes, panels.items(), strict=True):
    intervals(axis, contrasts[contrasts["outcome"] == name].head(12), scale)
    axis.set_title(title)
axis.set_xlabel(slot[note])
# %% one
figure, (left, right) = plt.subplots(1, 2, figsize=(9, slot[height]))
shown = slot[shown]
# %% dots
y, rng = values[slot[name]].dropna(), np.random.default_rng(SEED)
for place, level in enumerate(shown):
    own = y[group == level]
    own = own.sample(min(len(own), slot[most]), random_state=SEED)
    left.plot(own, place + rng.uniform(-0.2, 0.2, len(own)), ".", color="grey", alpha=0.4)
# %% lines
y, both = values[slot[name]].dropna(), side_by_side(slot[name])[shown]
both = both.sample(min(len(both), slot[most]), random_state=SEED)
left.plot(both.to_numpy().T, range(len(shown)), ".-", color="grey", linewidth=0.6, alpha=0.4)
# %% means
left.plot(described.loc[slot[name], "mean"][shown], range(len(shown)), "D", color="C1")
# %% long_tail
left.set_xscale("symlog", linthresh=y.abs()[y != 0].median())
left.xaxis.set_major_formatter("{x:,.10g}")
# %% bars
bars = left.barh(range(len(shown)), 100 * described.loc[slot[name], "mean"][shown], height=0.6)
left.bar_label(bars, fmt="{:.3g}%", padding=3)
left.margins(x=0.15)
# %% answers
shares = answers.loc[shown]
# %% labels
shares = described["mean"].unstack("outcome").loc[shown]
# %% stacked
(100 * shares).plot.barh(ax=left, stacked=True, legend=False, colormap=slot[colours], xlim=(0, 100))
figure.legend(left.containers, [cut(str(n)) for n in shares], loc="outside lower left", ncols=5)
# %% one
left.set_yticks(range(len(shown)), [cut(level) for level in shown])
left.set(title=slot[title], ylabel="", ylim=(len(shown) - 0.5, -0.5))
intervals(right, slot[rows], slot[scale])
right.set(title=slot[difference], xlabel=slot[note])
# %%
plt.show()
