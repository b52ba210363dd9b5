rest = X.index.difference(influential, sort=False)
can_refit = np.linalg.matrix_rank(Q[X.index.isin(rest)], tol=1e-7) == X.shape[1] < len(rest)
# %% separable
can_refit = can_refit and not is_separated(X.loc[rest], y[rest])
# %%
with np.errstate(over="ignore"):
    without = slot[fit].params if can_refit else np.nan
refit = pd.DataFrame({"all rows": fit.params, "without them": without})
refit["shift in errors"] = (refit["without them"] - fit.params) / estimates["error"]
refit
