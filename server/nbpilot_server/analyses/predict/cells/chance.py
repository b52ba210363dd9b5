# Rows can be equal by chance. Shuffling each column on its own shows how often.
rng = np.random.default_rng(SEED)
shuffled = data.apply(lambda column: rng.permutation(column.factorize()[0]))
repeats["by chance"] = shuffled.duplicated().sum()
repeats["more than once"] = data[data.duplicated()].duplicated().sum()
repeats.to_frame("repeated rows")
