fitted = pd.DataFrame({"fitted": fit.fittedvalues, "residual": residuals / np.sqrt(spare)})
# %% linear
shown = fitted[is_free].sample(min(is_free.sum(), 5000), random_state=SEED)
figure, (left, right) = plt.subplots(1, 2, figsize=(6.5, 3))
left.scatter(shown["fitted"], shown["residual"], s=slot[size], alpha=0.5, linewidth=0)
left.axhline(0, color="grey", linewidth=1)
left.set(xlabel="fitted value", ylabel="miss (residual)")
normal, ordered = stats.probplot(shown["residual"], fit=False)
right.scatter(normal, ordered, s=slot[size], alpha=0.5, linewidth=0)
right.axline((0, 0), slope=ordered.std(), color="grey", linewidth=1)
right.set(xlabel="normal quantile", ylabel="miss, in order of size")
# %% binned
bins = fitted["fitted"].rank() * slot[bins] // (len(X) + 1)
means, sizes = fitted.groupby(bins).mean(), fitted.groupby(bins).size()
reach = 2 * residuals.std() / sizes**0.5
figure, axes = plt.subplots(figsize=(6.5, 3))
axes.errorbar(means["fitted"], means["residual"], reach, fmt="o")
axes.axhline(0, color="grey", linewidth=1)
axes.set(xlabel=slot[label], ylabel="mean miss (Pearson residual)")
# %%
plt.show()
