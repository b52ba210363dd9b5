# %% timed
LAST = slot[moments].max()


# %%
def sum_up(table):
    """One row for each owner, from all of theirs."""
    owner = table[slot[entity]]
    summed = pd.DataFrame(index=owner.groupby(owner, observed=True).size().index)
    # %% timed
    time = slot[time]
    today = pd.Series([LAST, time.max()]).max().normalize()
    summed[slot[recency]] = (
        today - time.groupby(owner, observed=True).max().dt.normalize()
    ).dt.days
    # %%
    slot[sums]
    return summed


customers = sum_up(slot[rows])
respelt = len(customers) - customers.index.astype(str).str.strip().str.lower().nunique()
customers.head()
