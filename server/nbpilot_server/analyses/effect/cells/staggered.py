def imputed(target, clean, covariates=Z):
    """How far `target` rows lie from what unit and period levels, fitted on `clean` rows, expect.

    This is Borusyak, Jaravel and Spiess's estimate. Its error is from leaving out units in turn.
    """
    target = target & members.isin(members[clean]) & time.isin(time[clean])
    table = pd.concat([pd.get_dummies(time, dtype=float), covariates, y], axis=1, ignore_index=True)
    table = (table - table[clean].groupby(members).mean().reindex(members).to_numpy()).to_numpy()
    sums = []
    for rows in units.groupby(units % 200).indices.values():
        fitted, judged = table[rows[clean.iloc[rows]]], table[rows[target.iloc[rows]]]
        sums.append((fitted.T @ fitted, judged.sum(axis=0), len(judged)))
    products, totals, counts = map(np.array, zip(*sums, strict=True))
    if np.count_nonzero(counts) < 2:
        return intervals(pd.Series(np.nan, treated.columns), np.nan, np.nan)

    def gap(product, total, count):
        slopes = np.linalg.lstsq(product[:-1, :-1], product[:-1, -1], rcond=1e-11)[0]
        return (total[-1] - total[:-1] @ slopes) / count

    whole = [part.sum(axis=0) for part in (products, totals, counts)]
    others = list(map(gap, whole[0] - products, whole[1] - totals, whole[2] - counts))
    error = np.std(others) * np.sqrt(len(others) - 1)
    return intervals(pd.Series(gap(*whole), treated.columns), error, np.count_nonzero(counts) - 1)


spans = time - starts
is_used = members.isin(members[~is_treated]) & time.isin(time[~is_treated])
unused = (~is_used).sum()
found = {slot[method]: imputed(is_treated, ~is_treated)}
# %% raw
found["raw"] = imputed(is_treated, ~is_treated, Z.iloc[:, :1])
# %%
pd.concat(found)
