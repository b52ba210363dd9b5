from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

outcomes, group, control = slot[outcomes], slot[group], slot[control]
# %% rates
yes = slot[yes]
rows = rows.assign(**{n: rows[n].eq(yes[n]).astype(float).where(rows[n].notna()) for n in yes})
# %% against
rows = rows[[*outcomes, slot[against]]].rename_axis(index="pair", columns=group)
rows = rows.unstack().rename(outcomes[0]).reset_index()
# %%
groups = dict(list(rows.groupby(group)))
control = next(iter(groups)) if control is None else control
assert len(groups) > 1 and control in groups, "There must be two groups, the control among them."


# %% shares
def of_rates(k, n, base_k, base_n):
    low, high = confint_proportions_2indep(k, n, base_k, base_n, method="newcomb")
    p = stats.fisher_exact([[k, n - k], [base_k, base_n - base_k]]).pvalue
    return "Fisher", n, k / n, base_n, base_k / base_n, low, high, p


# %% trials
def contrast(name, one, base):
    one, base = (each[[name, slot[trials]]].dropna().sum().astype(int) for each in (one, base))
    return of_rates(*one, *base)


# %% apart
def contrast(name, one, base):
    one, base = one[name].dropna(), base[name].dropna()
    if rows[name].dropna().isin([0, 1]).all():
        return of_rates(int(one.sum()), len(one), int(base.sum()), len(base))
    test = stats.ttest_ind(one, base, equal_var=False)
    ends = test.confidence_interval()
    return "Welch", len(one), one.mean(), len(base), base.mean(), *ends, test.pvalue


# %% paired
def contrast(name, one, base):
    one, base = (each.groupby(slot[pair])[name].mean().dropna() for each in (one, base))
    one, base = one.align(base, join="inner")
    test = stats.ttest_rel(one, base)
    ends = test.confidence_interval()
    return "paired t", len(one), one.mean(), len(base), base.mean(), *ends, test.pvalue


# %%
estimates = pd.DataFrame.from_dict(
    {
        f"{name}: {level} against {control}": contrast(name, part, groups[control])
        for name in outcomes
        for level, part in groups.items()
        if level != control
    },
    orient="index",
    columns=["test", "n", "mean", "control n", "control mean", "low", "high", "p"],
)
estimates.insert(5, "difference", estimates["mean"] - estimates["control mean"])
assert estimates["difference"].between(estimates["low"], estimates["high"]).all(), "Too few rows."
estimates["p"] = multipletests(estimates["p"], method="holm")[1]
clear = estimates.index[estimates["p"] < 0.05]
found = f"Clear differences: {'; '.join(clear)}." if len(clear) else "No difference is clear."
found += f" Each has its 95% interval, and p is corrected by Holm's method.\n{as_text(estimates)}\n"
found += slot[caveat]
