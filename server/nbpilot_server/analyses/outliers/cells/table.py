first = found.groupby(level=0).head(1)  # a row is as unusual as its most unusual finding
outliers = rows.loc[first.index].copy()
# %% rows
outliers.insert(0, slot[row], first.index)
# %% some
reasons = found.groupby(level=0).head(3)["reason"] + ". "
outliers[slot[score]] = first["score"].round(2)
outliers[slot[reason]] = reasons.groupby(level=0).sum().str.strip()
outliers[slot[kind]], outliers[slot[verdict]] = first["kind"], first["verdict"]
verdicts = first["verdict"].value_counts().to_dict()
# The summary tells of each code once: the place of its first row, and how many rows have it.
places = pd.Series(range(len(first)), first.index)
same = [first["column"], first["value"], places.where(first["kind"] != "code")]
examples = (
    places.groupby(same, dropna=False).agg(["min", "size"]).nsmallest(5, "min").values.tolist()
)
outliers.drop(columns=slot[reason]).head(10).reset_index(drop=True)
# %% none
outliers = outliers.reindex(columns=[*outliers, *slot[added]])
verdicts, examples = {}, []
