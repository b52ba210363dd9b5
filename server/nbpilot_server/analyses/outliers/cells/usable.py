def is_heap(x):
    """Marks a value that a group is full of, such as the zero of all who bought nothing."""
    times = x.groupby([groups, x]).transform("size")
    size, most = x.groupby(groups).transform("count"), times.groupby(groups).transform("max")
    share = np.where(x == 0, 0.05, 0.5)
    return (times == most) & (times >= np.maximum(share * size, 5)) & (size - times >= 10)


usable = finite.mask(coded)
heaped = usable.apply(is_heap)
usable = usable.mask(heaped)
usable = usable.where(usable.groupby(groups).transform("count") >= slot[fewest])
seen = pd.DataFrame({"values": values.count(), "codes": coded.sum(), "heaped": heaped.sum()})
seen["judged"] = usable.count()
screened = {"judged": seen["judged"].sum(), "heaped": list(seen.index[seen["heaped"] > 0])[:100]}
seen.head(30)
