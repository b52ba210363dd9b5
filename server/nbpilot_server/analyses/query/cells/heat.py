slot[labels]


shown = slot[table].iloc[slot[window]].astype(float)
figure, axis = plt.subplots(figsize=(9, slot[height]))
axis.imshow(shown, cmap="Blues", aspect="auto", alpha=0.6)
for (row, column), number in np.ndenumerate(shown):
    text = "" if np.isnan(number) else format(number, slot[form])
    axis.text(column, row, text, ha="center", va="center", fontsize=9)
axis.set_yticks(range(len(shown)), labels_of(shown.index.to_frame()))
axis.set_xticks(range(shown.shape[1]), labels_of(shown.columns.to_frame()), rotation=30, ha="right")
axis.set_title(slot[title])
plt.show()
