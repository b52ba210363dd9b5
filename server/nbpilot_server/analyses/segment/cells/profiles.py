traits = []
for number in sizes.index:
    inside = segment.eq(number).to_numpy(bool)
    for name in used:
        own, rest = measured[name][inside].dropna(), measured[name][~inside].dropna()
        trait = slot[trait]
        unknown = (0, *[f"{name} {'not ' * own.empty}known"] * 2)
        found = trait(own, rest, number) if len(own) and len(rest) else unknown
        traits.append((number, name, *found))
traits = pd.DataFrame(traits, columns=["segment", "column", "contrast", "brief", "full"])
traits = traits.sort_values("contrast", ascending=False, kind="stable")
leading = traits.groupby("column")["contrast"].mean().sort_values(ascending=False)

rank = traits.groupby("segment").cumcount()
chief = traits[(rank == 0) | ((rank < 3) & (traits["contrast"] >= 0.25))].groupby("segment")
profiles = sizes.to_frame().assign(
    share=sizes / sizes.sum(),
    name=chief["brief"].agg(lambda briefs: " and ".join(briefs.head(2))),
    description=chief["full"].agg("; ".join),
)
# %% numbers
profiles = profiles.join(medians.add_prefix("median "))
# %%
profiles.drop(columns=["name", "description"]).round({"share": 3})
