# %% numbers
medians = measured[NUMBERS].groupby(segment).median()
evened = unskewed(medians)
standing = (evened - evened.min()) / (evened.max() - evened.min())
# Medians that are close for their size, as latitudes are, take more digits to tell apart.
closeness = np.log10((medians.abs().max() / (medians.max() - medians.min())).clip(10, 1e9))
digits = (2 + closeness.where(medians.nunique() > 1, 1).fillna(1)).astype(int)


def shown(number, name):
    whole = ".0f" if abs(number) < 10_000 else ",.0f"
    is_small = abs(number) < 10 ** (digits[name] - 1)
    return format(number + 0, f".{digits[name]}g" if is_small else whole)


def number_trait(own, rest, number):
    """How well the column tells a segment from the rest (0 to 1), in words and in figures."""
    low, high = own.quantile([0.1, 0.9], interpolation="nearest")
    height = standing.at[number, own.name]
    word = "high" if height > 2 / 3 else "low" if height < 1 / 3 else "middling"
    brief, *ends = (shown(each, own.name) for each in (own.median(), low, high))
    span = " to ".join(dict.fromkeys(ends))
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
