rows = X.sample(min(len(X), 5000), random_state=SEED)
# %% split
parts = slot[parts]
parts = dict(list(rows.groupby(parts.loc[rows.index], observed=True)))
styles = dict(zip(parts, slot[styles], strict=False))
# %% whole
parts = {None: rows}
# %% levels
labels, settings = slot[labels], np.eye(len(first) + 1)[:, 1:]
figure, axes = plt.subplots(figsize=(6.5, slot[height]))
for number, (label, part) in enumerate(parts.items()):
    line = pd.DataFrame([with_interval(expected(part, values)) for values in settings])
    # %% bounded_levels
    line = line.clip(*slot[bounds])
    # %% levels
    reach = [line["value"] - line["low"], line["high"] - line["value"]]
    places = line.index + 0.6 * ((number + 0.5) / len(parts) - 0.5)
    axes.errorbar(line["value"], places, xerr=reach, fmt=slot[style], label=str(label))
axes.set_yticks(range(len(labels)), labels)
axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=slot[outcome], ylabel=slot[term])
# %% amount
figure, axes = plt.subplots()
for label, part in parts.items():
    grid = np.linspace(part[first[0]].min(), part[first[0]].max(), 30)
    line = pd.DataFrame([with_interval(expected(part, value)) for value in grid])
    [drawn] = axes.plot(grid, line["value"], slot[style], label=str(label))
    color = drawn.get_color()
    # %% bounded
    line = line.clip(*slot[bounds])
    # %% amount
    axes.fill_between(grid, line["low"], line["high"], color=color, alpha=0.2, linewidth=0)
    # %% points
    points = np.interp(part[first[0]], grid, line["value"]) + fit.resid[part.index]
    axes.scatter(part[first[0]], points, s=slot[size], color=color, alpha=0.4, linewidth=0)
    # %% rug
    edge = axes.get_xaxis_transform()
    axes.plot(part[first[0]], [0.02] * len(part), "|", color=color, alpha=0.3, transform=edge)
# %% amount
axes.set(xlabel=slot[term], ylabel=slot[outcome])
# %% split
axes.legend(title=slot[moderator], loc="upper left", bbox_to_anchor=(1, 1))
# %% percent
slot[along].set_major_formatter(lambda share, _: f"{100 * share:g}%")
# %%
plt.show()
