class Tamed(TransformerMixin, BaseEstimator):
    """Standardises numbers after pulling in long tails, which would dominate a smooth model."""

    def fit(self, X, y=None):
        self.ends_ = np.quantile(X, [0.005, 0.995], axis=0)
        self.has_tail_ = (X.min(axis=0) >= 0) & (pd.DataFrame(X).skew().to_numpy() > 1)
        self.unit_ = pd.DataFrame(X).where(X > 0).median().fillna(1).to_numpy() / 4
        even = self.evened(X)
        self.mean_, self.spread_ = even.mean(axis=0), np.where(np.ptp(even, 0), even.std(0), 1)
        return self

    def evened(self, X):
        X = X.clip(*self.ends_)
        return np.where(self.has_tail_, np.arcsinh(X / self.unit_), X)

    def transform(self, X):
        return 3 * np.arcsinh((self.evened(X) - self.mean_) / self.spread_ / 3)


# %% ramps


class Ramps(TransformerMixin, BaseEstimator):
    """Adds a ramp for each sixth of a number's range, so that its effect can bend."""

    def fit(self, X, y=None):
        self.steps_ = []
        for i, column in enumerate(X.T):
            knots = np.unique(np.quantile(column, np.linspace(0, 1, 7)))
            if len(np.unique(column)) > 6:
                self.steps_ += [(i, knots[k : k + 2]) for k in range(len(knots) - 1)]
        return self

    def transform(self, X):
        ramps = [np.interp(X[:, i], ends, [-0.5, 0.5]) for i, ends in self.steps_]
        return np.column_stack([X / 2, *ramps])
