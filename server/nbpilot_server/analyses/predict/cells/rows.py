TARGET = slot[target]

# % if test
slot[test.code]
# % if has_lookups
slot[test.variable] = add_lookups(slot[test.variable])
# % endif
data = pd.concat([df, slot[test.variable]], ignore_index=True)
# % else
data = df
# % endif
row_counts = {"loaded": len(data)}
data = data.dropna(subset=[TARGET])
row_counts["with a target"] = len(data)
# % if whole_labels
data[TARGET] = data[TARGET].astype(int)
# % endif
# % if sample
data = data.sample(min(len(data), slot[sample]), random_state=SEED).sort_index()
row_counts["sampled"] = len(data)
# % endif

# Rows can be equal by chance. Shuffling each column on its own shows how often.
# % if identifiers
content = data.drop(columns=slot[identifiers])
# % else
content = data
# % endif
rng = np.random.default_rng(SEED)
shuffled = content.apply(lambda column: rng.permutation(column.factorize()[0]))
repeats = pd.Series({"found": content.duplicated().sum(), "by chance": shuffled.duplicated().sum()})
pd.concat({"rows": pd.Series(row_counts), "repeated rows": repeats}).to_frame("count")
