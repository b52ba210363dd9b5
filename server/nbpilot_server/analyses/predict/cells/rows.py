TARGET = slot[target]

# %% test_file
slot[reading]
# %% lookups
slot[test] = add_lookups(slot[test])
# %% filtered
slot[test] = slot[test][slot[mask]]
# %%
data = slot[source]
row_counts = {"loaded": len(data)}
data = data.dropna(subset=[TARGET])
row_counts["with a target"] = len(data)
# %% test_file
row_counts["of those, in the test file"] = slot[test][TARGET].count()
# %% whole_labels
data = data.astype({TARGET: int})
# %% sample
data = data.sample(min(len(data), slot[sample]), random_state=SEED).sort_index()
row_counts["sampled"] = len(data)
# %%

# Rows can be equal by chance. Shuffling each column on its own shows how often.
rng = np.random.default_rng(SEED)
shuffled = data.apply(lambda column: rng.permutation(column.factorize()[0]))
repeats = pd.Series({"found": data.duplicated().sum(), "by chance": shuffled.duplicated().sum()})
repeats["more than once"] = data[data.duplicated()].duplicated().sum()
# %% identifiers
repeats["but for identifiers"] = data.drop(columns=slot[identifiers]).duplicated().sum()
# %%
pd.concat({"rows": pd.Series(row_counts), "repeated rows": repeats}).to_frame("count")
