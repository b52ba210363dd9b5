def summed_up(rows, key, date, who, as_of, amounts=(), kinds=(), distinct=(), later=(), waits=()):
    """One row for each of `who`, from their rows up to the day `as_of`."""
    rows = rows[day(rows[date]) <= as_of]
    # %% waits
    for column, until in waits:  # not known before that later date
        rows = rows.assign(**{column: rows[column].where(day(rows[until]) <= as_of)})
    # %%
    codes, keys = rows[key].factorize(use_na_sentinel=False)  # each key is looked up once
    owner = pd.Categorical.from_codes(who.get_indexer(keys)[codes], who)

    def each(values):
        return values.groupby(owner, observed=False)

    age = (as_of - day(rows[date])).dt.days
    made = {"count": each(age).size(), "days_since_last": each(age).min()}
    made["days_since_first"] = each(age).max()
    made["per_month"] = (30 * made["count"] / (made["days_since_first"] + 30)).fillna(0)
    for days in slot[windows]:
        made[f"count_{days}d"] = each(age < days).sum()
        made[f"trend_{days}d"] = each(age < days).sum() - each(age // days == 1).sum()
    # %% recent
    is_recent = age < slot[long]
    # %% amounts
    is_last = age == each(age).transform("min")
    for column in amounts:
        values = rows[column].astype(float)
        mean, last = each(values).mean(), each(values.where(is_last)).mean()
        made[f"{column}_total"], made[f"{column}_mean"] = each(values).sum(), mean
        made[f"{column}_total_slot[long]d"] = each(values.where(is_recent)).sum()
        made[f"{column}_mean_slot[long]d"] = recent = each(values.where(is_recent)).mean()
        made[f"{column}_last"] = last
        made[f"{column}_last_vs_mean"] = (last - mean) / each(values.abs()).mean()
        made[f"{column}_slot[long]d_vs_mean"] = (recent - mean) / each(values.abs()).mean()
    # %% kinds
    for column, value in kinds:
        made[f"{column}_{value}_share"] = each(rows[column].isin([value])).mean()
        made[f"{column}_{value}_slot[long]d"] = each(rows[column].isin([value]) & is_recent).sum()
    # %% distinct
    for column in distinct:
        made[f"{column}_distinct"] = each(rows[column]).nunique()
    # %% later
    for column in later:  # a date that had not come yet counts as missing
        is_past = day(rows[column]) <= as_of
        wait = (day(rows[column]) - day(rows[date])).dt.days.where(is_past)
        made[f"without_{column}"] = each(~is_past).sum()
        made[f"days_to_{column}"] = each(wait).mean()
        made[f"days_to_{column}_slot[long]d"] = each(wait.fillna(age).where(is_recent)).mean()
    # %%
    return pd.DataFrame(made).set_axis(who).astype(float)
