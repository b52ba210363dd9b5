data = slot[data]
overview = pd.DataFrame(
    {"type": data.dtypes.astype(str), "missing": data.isna().sum(), "distinct": data.nunique()}
)
# %% repeats

# Rows can be equal by chance. Shuffling each column on its own shows how often.
rng = np.random.default_rng(SEED)
compared = slot[compared]
shuffled = compared.apply(lambda column: rng.permutation(column.factorize()[0]))
repeats = {"found": compared.duplicated().sum(), "by chance": shuffled.duplicated().sum()}
# %% wide
overview.sort_values("missing", ascending=False, kind="stable").head(15)
# %% narrow
overview
