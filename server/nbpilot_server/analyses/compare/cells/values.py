# %% grouped
values = pd.DataFrame(slot[values], dtype=slot[dtype])
# %% stacked
# One row for each measurement. The column that it came from is its group.
measured = pd.DataFrame(slot[values], dtype=slot[dtype])
# %% stacked_cases
measured = measured.loc[data.index.repeat(slot[frequency])]
# %% stacked
values = pd.concat([measured[name] for name in measured], ignore_index=True).to_frame(slot[name])
group = pd.Series(measured.columns.repeat(len(measured)))
unit = pd.Series(np.tile(slot[unit], 2))
# %% unit
unit = slot[unit]
# %% trials
trials = slot[trials]
# %% baseline
baseline = slot[baseline].astype(float)
# %% cases
cases = data.index.repeat(slot[frequency])  # one row for each case
values, group = (each.loc[cases].reset_index(drop=True) for each in (values, group))
# %% baseline_cases
baseline = baseline.loc[cases].reset_index(drop=True)
# %% labels
values = pd.get_dummies(values.iloc[:, 0].astype(str), dtype=float)  # 0 or 1 for each label
# %% averaged
values = values.groupby([unit, group], observed=True).mean()  # a unit counts once in each group
unit, group = (pd.Series(values.index.get_level_values(level)) for level in (0, 1))
values = values.reset_index(drop=True)
# %% matched
values = values.where(values.notna().groupby(unit, observed=True).transform("all"))  # no half pairs
# %%
groups = slot[groups]
group = group.astype(pd.CategoricalDtype(groups))
