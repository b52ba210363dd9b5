slot[labels]


shown = slot[table].iloc[slot[window]].astype(float)
figure, axis = plt.subplots(figsize=(6.5, slot[height]))
image = axis.imshow(shown, cmap="Blues", aspect="auto", alpha=0.6)
# %% numbered
for (row, column), number in np.ndenumerate(shown):
    text = "" if np.isnan(number) else format(number, slot[form])
    axis.text(column, row, text, ha="center", va="center", fontsize=10)
# %% barred
figure.colorbar(image, format=lambda number, _: format(number, slot[form]))
# %%
axis.set_yticks(range(len(shown)), labels_of(shown.index.to_frame()))
axis.set_xticks(range(shown.shape[1]), labels_of(shown.columns.to_frame()), rotation=45, ha="right")
axis.set(title=slot[title], xlabel=slot[xlabel], ylabel=slot[ylabel])
plt.show()
