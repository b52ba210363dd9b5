def is_heap(x, groups):
    """Marks a value that a group is full of, such as the zero of all who bought nothing."""
    times = x.groupby([groups, x]).transform("size")
    size, most = x.groupby(groups).transform("count"), times.groupby(groups).transform("max")
    others = x[x != 0].abs()
    nears_zero = others.quantile(0.02) < 0.3 * others.median()
    of_zeros = (x == 0) & (times >= (0.01 if nears_zero else 0.1) * size) & (others.count() >= 10)
    # Where nearly all rows have one value, such as a list price, the others are what is odd.
    of_others = (times >= size / 2) & (size - times >= np.maximum(size / 8, 10))
    return (of_zeros | of_others) & (times >= 5) & ((times == most) | (x.nunique() > 30))


# %% uncoded
coded, findings = pd.DataFrame(False, values.index, values.columns), []  # totals hold no codes
# %%
usable = values.mask(coded)
heaped = usable.apply(is_heap, groups=groups)
# %% weekly
# Where the zeros are those of a closing day, one on another weekday is news.
share = heaped.groupby([groups, when.dt.day_of_week], dropna=False).transform("mean")
heaped &= ~((share < 0.15) & (share.groupby(groups).transform("max") > 0.85))
# %%
usable = usable.mask(heaped)
usable = usable.where(usable.groupby(groups).transform("count") >= slot[fewest])
seen = pd.DataFrame({"values": values.count(), "codes": coded.sum(), "heaped": heaped.sum()})
seen["judged"] = usable.count()
screened = {
    "judged": seen["judged"].sum(),
    "heaped": list(seen.index[seen["heaped"] > 0])[:100],
    "too few": list(seen.index[seen["judged"] == 0])[:100],
}
seen.head(30)
