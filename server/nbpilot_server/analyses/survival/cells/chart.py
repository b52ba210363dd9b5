shown = slot[shown]
colours = slot[colours]
styles = slot[styles]
last = max(parts[name]["time"].max() for name in shown)
ticks = [t for t in plt.MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(0, last) if 0 <= t <= last]
heights = [3, 0.24 * len(shown)]
figure, (axis, below) = plt.subplots(
    2, sharex=True, height_ratios=heights, figsize=(6.5, 1 + sum(heights))
)
for place, name in enumerate(shown):
    times, curve = parts[name]["time"], curves[name][["share", "low", "high"]]
    # %% thinned
    curve = pd.concat([curve.iloc[:: len(curve) // 2000 + 1], curve.tail(1)])
    # %%
    steps = np.vstack([[1, 1, 1], curve])
    x, (share, low, high) = [0, *curve.index, times.max()], np.vstack([steps, steps[-1]]).T
    axis.step(x, share, where="post", color=colours[place], linestyle=styles[place])
    # %% bands
    axis.fill_between(x, low, high, step="post", color=colours[place], alpha=0.15, linewidth=0)
    # %% marks
    censored = times[~parts[name]["event"]]
    shares = steps[curve.index.searchsorted(censored, "right"), 0]
    axis.scatter(censored, shares, marker="|", s=25, linewidths=0.8, color=colours[place])
    # %%
    for tick in ticks:
        count = f"{(times >= tick).sum():,}"
        below.text(tick, place, count, ha="center", va="center", color=colours[place], size=10)
# %% legend
axis.legend(axis.lines, shown, title=slot[group], loc=slot[corner])
# %%
axis.set(xlabel=slot[label], ylabel="still without the event", xticks=ticks)
# %% halved
axis.axhline(0.5, color="grey", linestyle=":", linewidth=0.8)
axis.set_ylim(0, 1.02)
# %%
axis.tick_params(labelbottom=True)
axis.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
below.set(title="Number at risk", ylim=(len(shown) - 0.5, -0.5), frame_on=False)
below.set_yticks(range(len(shown)), [name[:16] for name in shown], size=10)
below.tick_params(length=0, labelbottom=False, pad=16)
plt.show()
