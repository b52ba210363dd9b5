from statsmodels.duration.survfunc import SurvfuncRight, survdiff

# %% grouped
groups = data[slot[group]]
# %% whole
groups = pd.Series("all", data.index)
# %%
unit, medians = slot[unit], {}
for label, part in duration.groupby(groups):
    curve = SurvfuncRight(part, happened[part.index])
    assert (np.diff(curve.surv_prob) <= 0).all()
    plt.step([0, *curve.surv_times], [1, *curve.surv_prob], where="post", label=str(label))
    half = curve.surv_times[curve.surv_prob <= 0.5 + 1e-12]
    medians[label] = len(part), happened[part.index].sum(), half[0] if len(half) else np.nan
plt.gca().set(title="Share without the event (Kaplan-Meier)", xlabel=unit)
plt.legend()
plt.show()
medians = pd.DataFrame.from_dict(medians, orient="index", columns=["rows", "events", "median"])
found += f"The median is in {unit}, and NaN if it is not reached:\n{as_text(medians)}\n"
# %% grouped
found += f"Log-rank test: p = {survdiff(duration, happened, groups.factorize()[0])[1]:.3g}.\n"
