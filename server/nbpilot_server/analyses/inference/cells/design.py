# %% indicators
def indicators(values, reference):
    """A column of 0 and 1 for each level but the reference."""
    columns = pd.get_dummies(values).drop(columns=reference)
    return columns.rename(columns=lambda level: f"{values.name}[{level}]")


# %%
terms = slot[terms]
X = pd.concat(terms, axis=1).astype(float)
# %% products
products = slot[products]
for name, (one, other) in products.items():
    X[name] = X[one] * X[other]
# %% intercept
X.insert(0, slot[constant], 1.0, allow_duplicates=True)
