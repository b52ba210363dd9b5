def within(groups):
    """The estimate, with those groups held equal as well."""
    columns = pd.concat([y, Z, treated], axis=1, ignore_index=True)
    columns -= columns.groupby(groups, dropna=False, observed=True).transform("mean")
    left, terms = columns.pop(0), columns.loc[:, independent(columns)]
    slopes = np.linalg.solve(terms.T @ terms, terms.T @ left)
    return pd.Series(slopes, terms.columns).get(Z.shape[1] + 1, np.nan)


inside = {name: within(column) for name, column in slot[strata].items()}
slopes = pd.DataFrame({"within its groups": inside}, dtype=float)
slopes.insert(0, "in all rows", fit.params.iloc[0])
slopes.insert(1, "error", fit.bse.iloc[0])
slopes
