partial = fit.resid + fit.params.iloc[0] * (dose - dose.mean()) + y.mean()
# %% banded
bands = pd.qcut(dose.rank(), slot[bands], labels=False, duplicates="drop")
# %% distinct
bands = dose
# %%
places, means = dose.groupby(bands).mean(), partial.groupby(bands).mean()
figure, axis = plt.subplots()
axis.plot(places, y.mean() + fit.params.iloc[0] * (places - dose.mean()), color="0.4")
sizes = 8 + 80 * bands.value_counts(sort=False).sort_index() / bands.value_counts().max()
axis.scatter(places, means, sizes, zorder=3)
axis.set(xlabel=slot[treatment], ylabel=slot[outcome])
plt.show()
