slot[independent]


# %% adjusted
Z = (X - X.mean()) / X.std().where(X.max() > X.min(), 1)  # scaling changes no estimate
Z.insert(0, "Intercept", 1.0, allow_duplicates=True)
# %% unadjusted
Z = pd.DataFrame({"Intercept": 1.0}, data.index)
# %%
is_new = independent(slot[checked])
redundant = np.flatnonzero(~is_new).tolist()
Z = Z.loc[:, is_new[: Z.shape[1]]]
