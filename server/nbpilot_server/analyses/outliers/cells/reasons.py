def reason(finding):
    row = finding.Index
    # %% several
    if finding.kind == "several":
        nearest = near.kneighbors([Z.loc[row] @ whitening], return_distance=False)[0]
        offset = Z.loc[row] - landmarks.iloc[nearest].median()
        names = (offset * (whitening @ whitening.T @ offset)).nlargest(4).index
        own = ", ".join(f"{name} is {exactly(values.at[row, name])}" for name in names)
        theirs = values.loc[landmarks.index[nearest], names].median()
        theirs = ", ".join(exactly(x, 3) for x in theirs)
        return f"{own}: rare together, as the rows most like it have about {theirs}"
    # %%
    value = f"{finding.column} is {exactly(finding.value)}"
    middle, low, high = (about(x, finding) for x in (finding.expected, finding.low, finding.high))
    # %% codes
    if finding.kind == "code":
        cause = "a division by zero" if np.isinf(finding.value) else "a code for a missing value"
        return f"{value}, which looks like {cause}: the other values run from {low} to {high}"
    # %% grouped
    value += " for " + ", ".join(f"{name} {rows.at[row, name]}" for name in slot[series])
    # %% timed
    value += slot[at]
    # %% periods
    value += " (rows: " + str(rows.at[row, slot[size]]) + ")"
    # %% related
    if finding.kind == "combination":
        given = " and ".join(
            f"{name} {exactly(values.at[row, name])}" for name in partners[finding.column]
        )
        return f"{value}, but with {given} about {middle} is expected (usually {low} to {high})"
    # %% timed
    season = seasons[finding.column, groups[row]]
    basis = "the trend" if season == "none" else f"the trend and the {season}"
    return f"{value}, but from {basis} about {middle} is expected (usually {low} to {high})"
    # %% untimed
    return slot[ranged]


# %%
found["reason"] = [reason(each) for each in found.itertuples()]
found["verdict"] = "may be real"
# %% slips
slips = ["" if each.kind in ("code", "several") else slip(each) for each in found.itertuples()]
found["reason"] += [text and f"; {text}" for text in slips]
found["verdict"] = found["verdict"].mask(np.array(slips) != "", "possible slip")
# %% codes
found["verdict"] = found["verdict"].mask(found["kind"] == "code", "likely slip")
