TARGET = slot[target]

# %% test_file
slot[reading]
# %% lookups
slot[test] = add_lookups(slot[test])
# %% filtered
slot[test] = slot[test][slot[mask]]
# %% assembled
loaded = slot[source]
# %%
data = slot[loaded].dropna(subset=[TARGET])
row_counts = {"loaded": len(slot[loaded]), "with a target": len(data)}
# %% test_file
row_counts["of those, in the test file"] = slot[test][TARGET].count()
# %% whole_labels
data = data.astype({TARGET: int})
# %% sample
data = data.sample(min(len(data), slot[sample]), random_state=SEED).sort_index()
row_counts["sampled"] = len(data)
# %% sample_of_history
earlier = data.index[data[slot[clock]] < data[slot[clock]].max()].to_series()
data = data.drop(index=earlier.sample(frac=1, random_state=SEED).iloc[slot[sample] :])
row_counts["sampled"] = len(data)
# %%
repeats = pd.Series({"found": data.duplicated().sum()})
# %% identifiers
repeats["but for identifiers"] = data.drop(columns=slot[identifiers]).duplicated().sum()
