def reason(finding):
    row, name = finding.Index, finding.column
    # %% several
    if finding.kind == "several":
        nearest = landmarks.iloc[near.kneighbors([Z.loc[row] @ whitening])[1][0]]
        offset = Z.loc[row] - nearest.median()
        names = (offset * (whitening @ whitening.T @ offset)).nlargest(4).index
        own = ", ".join(f"{each} is {exactly(values.at[row, each])}" for each in names)
        # %% several_whole
        theirs = ", ".join(exactly(x, 4) for x in values.loc[nearest.index, names].median())
        return f"{own}: rare together, as even the rows most like it have about {theirs}"
        # %% several_grouped
        theirs = ", ".join(exactly(x, 4) for x in expected.loc[row, names])
        return f"{own}: rare together in its group, whose medians are {theirs}"
    # %%
    value = f"{name} is {exactly(finding.value)}"
    # %% spanned
    low, high = exactly(finding.low), exactly(finding.high)
    span = f"run from {low} to {high}" if low != high else f"are all {low}"
    # %% also_grouped
    if finding.kind == "group":
        heap, category = left_aside[name][row], set_by[name]
        but = "but" if np.isnan(heap) else f"but, leaving out every {exactly(heap)},"
        usual = f"the median is {exactly(finding.expected)} and the ordinary values {span}"
        return f"{value} for {category} {rows.at[row, category]}, {but} there {usual}"
    # %% also_timed
    if finding.kind == "time":
        # %% also_named
        value += " for " + ", ".join(f"{each} {rows.at[row, each]}" for each in slot[own_series])
        # %% also_timed
        value += slot[at]
        return f"{value}, but from {bases[name, peers[row]]} {expecting(finding)}"
    # %% grouped
    value += " for " + ", ".join(f"{each} {rows.at[row, each]}" for each in slot[series])
    # %% timed
    value += slot[at]
    # %% periods
    value += " (rows: " + str(rows.at[row, slot[size]]) + ")"
    # %% codes
    if finding.kind == "code":
        return f"{value}, which looks like a code for missing: the column's other values {span}"
    # %% related
    if finding.kind == "combination":
        given = " and ".join(f"{each} {exactly(values.at[row, each])}" for each in partners[name])
        return f"{value}, but with {given} {expecting(finding)}"
    # %% timed
    basis = bases[name, groups[row]]
    return f"{value}, but from {basis} {expecting(finding)}"
    # %% heaped
    heap = heaps.at[groups[row], name]
    value += ", but" if np.isnan(heap) else f", but, leaving out every {exactly(heap)},"
    # %% plain
    value += ", but"
    # %% there
    value += " there"
    # %% untimed
    return f"{value} the median is {exactly(finding.expected)} and the ordinary values {span}"


# %% estimated
def expecting(finding):
    middle, low, high = (about(x, finding) for x in (finding.expected, finding.low, finding.high))
    return f"about {middle} is expected" + f" (usually {low} to {high})" * (low != high)


# %% heaped
heaps = values.where(heaped).groupby(groups).first()
# %%
found["reason"] = [reason(each) for each in found.itertuples()]
found["verdict"] = "may be real"
# %% slips
slips = ["" if each.kind in ("code", "several") else slip(each) for each in found.itertuples()]
found["reason"] += [text and f"; {text}" for text in slips]
found["verdict"] = found["verdict"].mask(np.array(slips) != "", "possible slip")
# %% codes
found["verdict"] = found["verdict"].mask(found["kind"] == "code", "likely slip")
