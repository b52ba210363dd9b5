# %% found
mixture = mixtures[slot[count]]
# %% sliced
cut = points[list(evidence.index)]
slices = KMeans(slot[count], n_init=10, random_state=SEED).fit_predict(cut.clip(-4, 4).to_numpy())
mixture = Mixture(cut, slices, 1)
# %% whole
mixture = Mixture(searched, np.zeros(len(searched), int), 1)
# %%


def place(measured):
    starts = range(0, len(measured), 50_000)
    blocks = [mixture.assign(encode(measured.iloc[at : at + 50_000])) for at in starts]
    return pd.Series(np.concatenate([np.zeros(0, int), *blocks]), measured.index)


placed = place(measured)
by_size = np.argsort(-np.bincount(placed, minlength=len(mixture.sizes)), kind="stable")
numbering = {label: number for number, label in enumerate(by_size, 1)}
segment = placed.map(numbering).astype("Int64")
sizes = segment.value_counts().sort_index().rename_axis("segment").rename("size")
used = list(mixture.columns.unique(0))
# %% by_row
segments = slot[table].join(segment.rename("segment"))
# %% by_owner
segments = slot[table].join(slot[rows][slot[entity]].map(segment).astype("Int64").rename("segment"))
customers[slot[label]] = segment
# %%
unplaced = segments["segment"].isna().sum()
