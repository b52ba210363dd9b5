slot[labels]


shown = slot[shown]
panels = slot[panels]
figure, axes = plt.subplots(1, len(panels), figsize=(6.5, slot[height]), sharey=True, squeeze=False)
for axis, (column, (label, form)) in zip(axes.flat, panels.items(), strict=True):
    bars = axis.barh(range(len(shown)), shown[column])
    axis.bar_label(bars, fmt=form, padding=3)
    axis.set(xlabel=label, xticks=[], xmargin=0.25 * len(panels), ymargin=0.02)
axes[0, 0].set_yticks(range(len(shown)), labels_of(shown[slot[keys]]))
axes[0, 0].set_ylabel(slot[ylabel])
axes[0, 0].invert_yaxis()
plt.show()
