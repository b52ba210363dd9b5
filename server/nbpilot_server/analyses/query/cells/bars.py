slot[labels]


shown = slot[shown]
# %% single
figure, axis = plt.subplots(figsize=(9, slot[height]))
bars = axis.barh(range(len(shown)), shown[slot[column]])
axis.bar_label(bars, fmt=slot[format], padding=3)
axis.set(title=slot[title], xticks=[], xmargin=0.15, ymargin=0.02)
# %% several
panels = slot[panels]
figure, axes = plt.subplots(1, len(panels), figsize=(9, slot[height]), sharey=True)
for axis, (column, form) in zip(axes, panels.items(), strict=True):
    bars = axis.barh(range(len(shown)), shown[column])
    axis.bar_label(bars, fmt=form, padding=3)
    axis.set(title=column, xticks=[], xmargin=0.35, ymargin=0.02)
# %%
axis.set_yticks(range(len(shown)), labels_of(shown[slot[keys]]))
axis.invert_yaxis()
plt.show()
