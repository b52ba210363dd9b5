from sklearn.calibration import calibration_curve
from sklearn.metrics import ConfusionMatrixDisplay

# %% binary
claimed, came_true = predicted[:, POSITIVE], y_holdout == POSITIVE
# %% multiclass
claimed, came_true = predicted.max(axis=1), decide(predicted) == y_holdout
# %%
observed, expected = calibration_curve(came_true, claimed, n_bins=slot[bins], strategy="quantile")
calibration_gap = np.abs(observed - expected).mean()
confusion = pd.crosstab(CLASSES[y_holdout], CLASSES[decide(predicted)])
confusion = confusion.reindex(index=CLASSES, columns=CLASSES, fill_value=0)
recall = (np.diag(confusion) / confusion.sum(axis=1)).dropna()

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8))
left.plot(expected, observed, "o-")
left.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
left.set(title="Calibration on the holdout", xlabel=slot[label], ylabel="share that came true")
# %% many_classes
recall.nsmallest(12).plot.barh(ax=right, title="The classes found least often")
right.set(xlabel="share of its holdout rows found", ylabel="")
# %% few_classes
matrix = ConfusionMatrixDisplay(confusion.to_numpy(), display_labels=CLASSES)
matrix.plot(ax=right, cmap="Blues", colorbar=False, values_format="d", xticks_rotation=slot[tilt])
right.set(title="Decisions on the holdout", xlabel="predicted", ylabel="actual")
# %%
plt.show()
