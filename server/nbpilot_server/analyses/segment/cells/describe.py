# %% numbers
medians = measured[NUMBERS].groupby(segment).median()
evened = unskewed(medians)
standing = (evened - evened.min()) / (evened.max() - evened.min())


def shown(number):
    digits = ".3g" if abs(number) < 100 else ".0f" if abs(number) < 10_000 else ",.0f"
    return format(number + 0, digits)


def number_trait(own, rest, number):
    """How well the column tells a segment from the rest (0 to 1), in words and in figures."""
    low, high = own.quantile([0.1, 0.9], interpolation="nearest")
    height = standing.at[number, own.name]
    word = "high" if height > 2 / 3 else "low" if height < 1 / 3 else "middling"
    brief, span = shown(own.median()), " to ".join(dict.fromkeys([shown(low), shown(high)]))
    contrast = own.between(low, high).mean() - rest.between(low, high).mean()
    return contrast, f"{word} {own.name} (about {brief})", f"{word} {own.name} (mostly {span})"


# %% categories
def category_trait(own, rest, number):
    """The level that the segment has most in excess of the rest."""
    shares, elsewhere = own.value_counts(normalize=True), rest.value_counts(normalize=True)
    leads = shares - elsewhere.reindex(shares.index, fill_value=0)
    level = leads.idxmax()
    words = f"{own.name} {'mostly' if shares[level] > 0.5 else 'more often'} {level}"
    figures = f"{shares[level]:.0%}, against {elsewhere.get(level, 0):.0%} of the rest"
    return leads[level], words, f"{words} ({figures})"


# %%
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
