# %% one
figure, axis = plt.subplots()
fan(axis, -1, slot[title])
# %% several
figure = plt.figure(figsize=(9, slot[height]))
for place, column in enumerate(largest, 1):
    axis = figure.add_subplot(slot[rows], slot[columns], place)
    fan(axis, column, names[history.columns[column]][:32], ticks=5)
figure.suptitle(slot[title], x=0.01, ha="left", size=11)
# %%
figure.legend(*axis.get_legend_handles_labels(), loc="outside lower center", ncols=4)
plt.show()
