# A column tells nothing if, in the rows that were ever at risk, those before it imply it.
at_risk = X.loc[followed["time"] >= overview["first"], slot[order]]
related = at_risk.corr().fillna(0).to_numpy()
ranks = [np.linalg.matrix_rank(related[: k + 1, : k + 1], 1e-10) for k in range(len(related))]
usable = pd.DataFrame({"spread": at_risk.std(), "tells": np.diff(ranks, prepend=0) > 0})
X = X.drop(columns=usable.index[~usable["tells"]])
# %% clustered
units_worth = {name: worth(rows.index) for name, rows in parts.items()}
# %%
usable
