def shown(number):
    return (
        f"{number:.0f}"
        if 100 <= abs(number) < 1e4
        else f"{number:,.0f}"
        if abs(number) >= 1e4
        else f"{number:.3g}"
    )


def trait(name, own, rest):
    """How well the column tells a segment from the rest (0 to 1), in words and in figures."""
    if own.empty or rest.empty:
        return -1, f"no known {name}", "it is missing on one side"
    # %% categories
    if name in CATEGORIES:
        shares, elsewhere = own.value_counts(normalize=True), rest.value_counts(normalize=True)
        lead = shares.sub(elsewhere, fill_value=0)[shares.index]
        level = lead.idxmax()
        figures = f"{shares[level]:.0%}, against {elsewhere.get(level, 0):.0%} of the rest"
        return (
            lead[level],
            f"{'mostly' if shares[level] > 0.5 else 'more often'} {name} = {level}",
            figures,
        )
    # %%
    low, median, high = own.quantile([0.1, 0.5, 0.9], interpolation="nearest")
    rank = (rest < median).mean() + (rest == median).mean() / 2
    word = "high" if rank > 0.7 else "low" if rank < 0.3 else "middling"
    figures = f"mostly {shown(low)}" + f" to {shown(high)}" * int(shown(low) != shown(high))
    return own.between(low, high).mean() - rest.between(low, high).mean(), f"{word} {name}", figures


traits = pd.DataFrame(
    [
        (
            number,
            name,
            *trait(name, measured[name][inside].dropna(), measured[name][~inside].dropna()),
        )
        for number in sizes.index
        for inside in [segment.eq(number).to_numpy(bool)]
        for name in used
    ],
    columns=["segment", "column", "contrast", "words", "figures"],
).sort_values("contrast", ascending=False, kind="stable")
rank = traits.groupby("segment").cumcount()
chief = traits[(rank == 0) | ((rank < 3) & (traits["contrast"] >= 0.25))]
leading = list(traits.groupby("column")["contrast"].mean().sort_values(ascending=False).index)

profiles = sizes.to_frame().assign(share=sizes / sizes.sum())
profiles["name"] = chief.groupby("segment").head(2).groupby("segment")["words"].agg(", ".join)
sentences = chief["words"] + " (" + chief["figures"] + ")"
profiles["description"] = sentences.groupby(chief["segment"]).agg("; ".join)
profiles = profiles.join(measured[NUMBERS].groupby(segment).median().add_prefix("median "))
profiles.drop(columns=["name", "description"])
