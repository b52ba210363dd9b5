def totalled(rows, key, who, amounts=(), kinds=(), distinct=()):
    """One row for each of `who`, from all their rows."""
    codes, keys = rows[key].factorize(use_na_sentinel=False)  # each key is looked up once
    owner = pd.Categorical.from_codes(who.get_indexer(keys)[codes], who)

    def each(values):
        return values.groupby(owner, observed=False)

    made = {"count": each(rows[key]).size()}
    # %% amounts
    for column in amounts:
        for name, how in {"total": "sum", "mean": "mean", "min": "min", "max": "max"}.items():
            made[f"{column}_{name}"] = each(rows[column].astype(float)).agg(how)
    # %% kinds
    for column, value in kinds:
        made[f"{column}_{value}_share"] = each(rows[column].isin([value])).mean()
    # %% distinct
    for column in distinct:
        made[f"{column}_distinct"] = each(rows[column]).nunique()
    # %%
    return pd.DataFrame(made).set_axis(who).astype(float)
