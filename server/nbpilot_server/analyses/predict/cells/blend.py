def reseeded(candidate, seed):
    settings = candidate.get_params().items()
    seeds = {
        name: seed for name, old in settings if name.endswith("__random_state") and old == SEED
    }
    return clone(candidate).set_params(**seeds)


class Blend:
    """The weighted mean of the candidates. Weighty ones are fitted with several seeds."""

    def __init__(self, table):
        copies = np.ceil(weights * slot[copies]).astype(int)
        members = [(name, SEED + i) for name in weights.index for i in range(copies[name])]
        rows = prepare(table), answers(table)
        jobs = [delayed(reseeded(candidates[name], seed).fit)(*rows) for name, seed in members]
        self.members = in_parallel(jobs)
        self.shares = [weights[name] / copies[name] for name, _ in members]

    def predict(self, table):
        X = prepare(table)
        return sum(
            share * member.predict(X)
            for share, member in zip(self.shares, self.members, strict=True)
        )


blend = Blend(train)
