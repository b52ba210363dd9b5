from sklearn.calibration import calibration_curve

# %% binary
claimed, came_true = predicted[:, POSITIVE], y_holdout == POSITIVE
# %% multiclass
claimed, came_true = predicted.max(axis=1), decide(predicted) == y_holdout
# %%
observed, expected = calibration_curve(came_true, claimed, n_bins=slot[bins], strategy="quantile")
calibration_gap = np.abs(observed - expected).mean()

plt.plot(100 * expected, 100 * observed, "o-")
plt.axline((100 * expected[0], 100 * expected[0]), slope=1, color="grey", linewidth=0.8)
plt.gca().set(xlabel=slot[across], ylabel=slot[up])
plt.show()
