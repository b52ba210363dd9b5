rng = np.random.default_rng(SEED)
tested = sample[list(dict.fromkeys([*leading["a"], *leading["b"]]))]
halves = (tested.sample(frac=0.5, random_state=rng) for _ in range(slot[halves]))
strengths = pd.DataFrame(
    [[association(half[p.a], half[p.b])[0] for p in leading.itertuples()] for half in halves],
    columns=leading.index,
)
stability = leading[["a", "b", "strength"]].assign(
    low=strengths.quantile(0.05),
    high=strengths.quantile(0.95),
    holds=(strengths / leading["strength"] >= 0.5).mean(),  # same sign, at least half as strong
)
stability
