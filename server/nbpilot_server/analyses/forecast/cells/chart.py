# %% one
figure, axis = plt.subplots()
fan(axis, -1, ticks=7)
axis.set(xlabel=slot[xlabel], ylabel=slot[ylabel])
# %% several
figure = plt.figure(figsize=(6.5, slot[height]))
for place, column in enumerate(largest, 1):
    axis = figure.add_subplot(slot[rows], 2, place, title=names[history.columns[column]][:26])
    fan(axis, column, ticks=6)
    axis.tick_params(labelsize=9)
axis.set_xlabel(slot[xlabel])
figure.supylabel(slot[ylabel], size="medium")
# %%
figure.legend(*axis.get_legend_handles_labels(), loc="outside upper center", ncols=4, fontsize=10)
plt.show()
