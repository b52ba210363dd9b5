def cases_by_tenth(rows):
    """How many cases are in the top 10%, 20% and so on of these rows of the holdout."""
    in_order = rows[np.argsort(-predicted[rows, POSITIVE], kind="stable")]
    return np.cumsum(y_holdout[in_order] == POSITIVE)[tenths * len(rows) // 10 - 1]


tenths = np.arange(1, 11)
mixed = np.random.default_rng(SEED).permutation(len(holdout))  # so that chance breaks ties
gains = pd.DataFrame({"top %": 10 * tenths, "rows": tenths * len(holdout) // 10})
gains["cases"] = cases_by_tenth(mixed)
gains["% of these rows"] = 100 * gains["cases"] / gains["rows"]
gains["% of all cases"] = 100 * gains["cases"] / gains["cases"].max()
redrawn = [100 * cases / cases[-1] for cases in map(cases_by_tenth, resamples) if cases[-1]]
gains["95% from"], gains["95% to"] = np.percentile(redrawn, [2.5, 97.5], axis=0)
gains.to_csv(slot[file], index=False)

curve = gains.set_index("top %").reindex(range(0, 101, 10), fill_value=0)
ax = curve["% of all cases"].plot(marker="o", label="by the model", ylabel="% of the cases found")
ax.fill_between(curve.index, curve["95% from"], curve["95% to"], alpha=0.2)
ax.plot([0, 100], [0, 100], color="grey", label="at random")
ax.set_xlabel("% of the list, from its top")
ax.legend()
plt.show()
gains.round()
