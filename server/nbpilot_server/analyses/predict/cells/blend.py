def reseeded(candidate, seed):
    settings = candidate.get_params().items()
    seeds = {
        name: seed for name, old in settings if name.endswith("__random_state") and old == SEED
    }
    return clone(candidate).set_params(**seeds)


class Blend(BaseEstimator):
    """The weighted mean of the candidates. Weighty ones are fitted with several seeds."""

    def fit(self, table, y):
        copies = np.ceil(weights * slot[copies]).astype(int)
        members = [(name, SEED + i) for name in weights.index for i in range(copies[name])]
        X = prepare(table)
        jobs = [delayed(reseeded(candidates[name], seed).fit)(X, y) for name, seed in members]
        self.members_ = in_parallel(jobs)
        self.shares_ = [weights[name] / copies[name] for name, _ in members]
        return self

    def predict(self, table):
        X = prepare(table)
        return sum(
            share * member.predict(X)
            for share, member in zip(self.shares_, self.members_, strict=True)
        )

    predict_proba = predict


blend = Blend().fit(train, y)
