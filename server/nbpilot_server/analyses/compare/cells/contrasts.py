# %% statsmodels
from statsmodels.stats.multitest import multipletests

# %% all_pairs
wanted = [(level, control) for n, control in enumerate(groups) for level in groups[n + 1 :]]
# %% to_control
wanted = [(level, groups[0]) for level in groups[1:]]
# %% several
methods = slot[methods]
rows = [
    {"outcome": name, "group": level, "control": control} | method(name, level, control)
    for name, method in methods.items()
    for level, control in wanted
]
# %% single
name, level, control = slot[only]
rows = [{"outcome": name, "group": level, "control": control} | slot[method](name, level, control)]
# %%
contrasts = pd.DataFrame(rows, columns=slot[columns])
# %% no_ratio
# A ratio means nothing for ordered answers, or for amounts that can be negative.
contrasts.loc[contrasts["outcome"].isin(slot[no_ratio]), ["ratio", "ratio low", "ratio high"]] = (
    np.nan
)
# %% higher
for place, row in contrasts[contrasts["outcome"].isin(slot[ordered])].iterrows():
    # %% ties_apart
    shares = values[row["outcome"]].groupby(group, observed=True).value_counts(normalize=True)
    ties = (shares[row["group"]] * shares[row["control"]]).sum()
    # %% ties_paired
    both = side_by_side(row["outcome"])
    ties = (both[row["group"]] == both[row["control"]]).mean()
    # %% higher
    contrasts.loc[place, "higher"] = (1 - ties + row["difference"]) / 2
    contrasts.loc[place, "lower"] = (1 - ties - row["difference"]) / 2
# %% family
contrasts.insert(7, "p corrected", multipletests(contrasts["p"].fillna(1), method="holm")[1])
# %%
clearest = contrasts.sort_values("p", kind="stable").head(slot[most])
slot[shown].set_index(slot[index]).drop(columns=slot[hidden])
