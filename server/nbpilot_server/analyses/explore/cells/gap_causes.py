found = [
    (name, other, *association(data[name].isna()[sample.index].astype("category"), sample[other]))
    for name in slot[names]
    for other in slot[others].drop(name, errors="ignore")
]
links = pd.DataFrame(found, columns=["gaps in", "go with", "strength", "rows", "p"]).dropna()
links["adjusted p"] = (links.pop("p") * len(found)).clip(upper=1)
links = links.sort_values("strength", ascending=False, kind="stable").drop_duplicates("gaps in")
links
