# % if excluded
data = df.drop(columns=slot[excluded])
# % else
data = df
# % endif
overview = pd.DataFrame(
    {"type": data.dtypes.astype(str), "missing": data.isna().sum(), "distinct": data.nunique()}
)
# % if looks_for_repeats

# Rows can be equal by chance. Shuffling each column on its own shows how often.
rng = np.random.default_rng(SEED)
shuffled = data.apply(lambda column: rng.permutation(column.factorize()[0]))
repeats = {"found": data.duplicated().sum(), "by chance": shuffled.duplicated().sum()}
# % endif
# % if is_wide
overview.sort_values("missing", ascending=False, kind="stable").head(15)
# % else
overview
# % endif
