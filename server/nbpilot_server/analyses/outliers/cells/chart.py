# %% some
marked = found.dropna(subset="column").replace({"kind": {"code": slot[kind]}})
marked["series"] = slot[split]
parts = marked.groupby(["column", "kind", "series"], sort=False)
panels = [(key, part.index) for key, part in parts][:2]
# %% none
name = scores.max().idxmax()  # the column that came nearest
panels = [((name, slot[kind], groups[scores[name].idxmax()]), rows.index[:0])]
# %%
fig, axes = plt.subplots(len(panels), figsize=(6.5, 1.1 + 1.9 * len(panels)), squeeze=False)
for ax, (key, flagged) in zip(axes[:, 0], panels, strict=True):
    name, y = key[0], values[key[0]]
    # %% related
    if key[1] == "combination":
        others, y = partners[name], y[fitted[name].index]
        x = values[others[0]] if len(others) == 1 else fitted[name]
        across = others[0] if len(others) == 1 else "expected from " + ", ".join(others)
        draw(ax, x, y, flagged, xlabel=across)
        ax.set_xscale(ax.get_yscale() if x.min() > 0 else "linear")
        continue
    # %% also_grouped
    if key[1] == "group":
        draw_groups(ax, y, flagged, categories[set_by[name]], [set_by[name]])
        continue
    # %% also_timed
    if key[1] == "time":
        draw_series(ax, y[peers == key[2]], flagged, in_time[name], slot[own_series])
        continue
    # %% whole
    draw(ax, rows.index.to_series(), y, flagged, xlabel="row")
    # %% grouped
    draw_groups(ax, y, flagged, groups, slot[series])
    # %% timed
    draw_series(ax, y[groups == key[2]], flagged, expected[name], slot[series])
    # %%
marks = {line.get_label(): line for ax in axes.flat for line in ax.get_legend_handles_labels()[0]}
if len(marks) > 1:
    fig.legend(marks.values(), marks, loc="outside lower center", ncols=2)
plt.show()
