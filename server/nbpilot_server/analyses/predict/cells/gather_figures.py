EVENTS = slot[events]  # the key and the date of each table that is summed up


def history_figures(tables, name, who, as_of):
    """How much history `who` have in that table, and when it starts and ends."""
    (key, date), rows = EVENTS[name], tables[name]
    found = {"unknown": (~rows[key].isin(slot[known])).mean()}
    found["repeated"] = rows[TABLES[name]].duplicated().mean()
    is_recent, months = np.ones(len(rows), bool), 1
    # %% dated
    if date:
        rows = rows[day(rows[date]) <= as_of]
        age = (as_of - day(rows[date])).dt.days
        is_recent, months = age < 365, min(365, age.max() + 1) / 30
        found["first"], found["silence"] = day(rows[date]).min(), age.min()
        found["longest"] = age[is_recent].drop_duplicates().sort_values().diff().max()
        found["a day"] = (age < age.min() + 90).sum() / 90
    # %%
    for figure, counted, per in ("in all", rows, 1), ("lately", rows[is_recent], months):
        each = counted[key].value_counts().reindex(who, fill_value=0) / per
        found[figure], found[f"spread {figure}"] = each.mean(), each.std()
    return found | {"idle": (each == 0).mean(), "entities": len(who)}


def history_doubts(name, now, was):
    def is_thin(figure, share):  # by more than chance explains
        margin = 4 * was[f"spread {figure}"] / now["entities"] ** 0.5
        return not now[figure] >= min(share * was[figure], was[figure] - margin)

    key, date = EVENTS[name]
    unknown = f"{now['unknown']:.0%} of {key!r} ({was['unknown']:.0%} in training) match nobody"
    if now["unknown"] == 1 and was["idle"] ** now["entities"] < 1e-3:
        raise ValueError(f"The keys do not match: in {name!r}, {unknown}.")
    if now["unknown"] > was["unknown"] + 0.1 and is_thin("lately", 0.9):
        yield f"{unknown}, so their rows are not used."
    # %% dated
    elif date and (now["silence"] - max(7, was["silence"], was["longest"])) * now["a day"] > 14:
        yield f"{date!r} ends {now['silence']} days before the date, so all look less active."
    elif date and now["first"] > was["first"] + pd.Timedelta(days=60) and is_thin("in all", 0.75):
        yield (
            f"{date!r} starts on {now['first']:%Y-%m-%d} ({was['first']:%Y-%m-%d} in training), so "
            f"the history seems cut short: {now['in all']:.1f} rows each, not {was['in all']:.1f}."
        )
    # %%
    elif is_thin("lately", 0.6):
        share = np.nan_to_num(now["lately"] / was["lately"])
        yield f"each {key!r} has {share:.0%} as many rows as in training, so some seem missing."
    if now["repeated"] > was["repeated"] + 0.1 + 1 / now["entities"] ** 0.5:
        yield f"{now['repeated']:.0%} of rows ({was['repeated']:.0%} in training) repeat another."


latest = slot[latest]
HISTORIES = {name: history_figures(tables, name, latest, slot[as_of]) for name in EVENTS}
