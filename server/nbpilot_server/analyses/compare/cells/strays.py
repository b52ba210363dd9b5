# %% unpaired
unpaired = group.groupby(slot[unit]).transform("nunique") != group.nunique()
data = data[~unpaired]
# %% crossed
crossed = group.groupby(slot[unit]).transform("nunique") > 1
data = data[~crossed]
# %% thin
thin = group.map(sizes) < 2
data, group = data[~thin], group[~thin]
