found = [
    (name, other, *association(data[name].isna()[sample.index].astype("category"), sample[other]))
    for name in slot[names]
    for other in slot[others].drop(name, errors="ignore")
]
links = pd.DataFrame(found, columns=["gaps in", "go with", "strength", "rows", "p"]).dropna()
links["adjusted p"] = (links.pop("p") * len(found)).clip(upper=1)
links = links.sort_values("strength", ascending=False, kind="stable")
# For each column with gaps, the strongest link that is beyond chance, if any is.
links = links.sort_values("adjusted p", key=lambda p: p >= 0.05, kind="stable")
links = links.drop_duplicates("gaps in")
