# %% complete
data = rows.dropna(subset=slot[used])
# %%
categorical, reference = slot[categorical], slot[reference]


def columns_of(name):
    values = data[name]
    # %% logs
    if name in slot[logs]:
        return np.log(values).to_frame(f"log({name})")
    # %%
    if name in categorical or name in reference or values.dtype.kind == "O":
        base = reference.get(name, values.mode()[0])
        levels = pd.get_dummies(values, dtype=float).drop(columns=base)
        return levels.rename(columns=lambda level: f"{name}: {level} against {base}")
    if values.dtype.kind == "M":
        return (values - values.min()).dt.days.to_frame(f"{name}, in days")
    return values.to_frame()


blocks = {name: columns_of(name) for name in slot[terms]}
X = pd.concat(blocks.values(), axis=1).astype(float)
# %% interactions
for a, b in slot[pairs]:
    X = X.assign(**{f"{i} × {j}": X[i] * X[j] for i in blocks[a] for j in blocks[b]})
# %%
assert np.isfinite(X).all(axis=None), "A term is not finite in every row."
assert len(X) > X.shape[1] + 1, "There are too few complete rows for these terms."
assert (X.std() > 0).all() and all(block.shape[1] for block in blocks.values()), (
    "A term is constant."
)
assert np.linalg.matrix_rank((X - X.mean()) / X.std()) == X.shape[1], "A term repeats the others."
X.head()
