from scipy import sparse


class Cox:
    """Cox regression by Newton's method, with Efron's rule for ties, as in R's `coxph`."""

    def __init__(self, X, time, event, offset=0.0):
        self.order = np.lexsort((~event, time))
        self.time, self.event = time.to_numpy()[self.order], event.to_numpy()[self.order]
        self.offset = np.broadcast_to(offset, len(X))[self.order]
        self.scale = X.std().to_numpy()
        self.x = (X - X.mean()).to_numpy()[self.order] / self.scale

        # Each of the events at one time sees a blend of the rows at risk before and after them.
        moments = self.time[self.event]
        before = np.searchsorted(self.time, moments)
        tied = np.searchsorted(moments, moments, "right") - np.searchsorted(moments, moments)
        gone, each = (np.flatnonzero(self.event) - before) / tied, np.arange(len(moments))
        entries = np.r_[1 - gone, gone], (np.r_[each, each], np.r_[before, before + tied])
        self.blend = sparse.csr_array(entries, shape=(len(moments), len(X) + 1))[:, :-1]

        beta = step = np.zeros(X.shape[1])
        self.loglik, gain = -np.inf, np.inf
        for _ in range(200):
            if (loglik := self.likelihood(beta + step)) < self.loglik - 1e-6:
                step = step / 2
                continue
            beta, self.loglik = beta + step, loglik
            self.inverse = np.linalg.pinv(self.information(), 1e-15)
            score = (self.x[self.event] - self.means).sum(axis=0)
            step = self.inverse @ score
            if gain < 1e-6:
                break
            gain = score @ step
        self.beta = pd.Series(beta / self.scale, X.columns)
        # One that is huge and still moving is on its way to infinity.
        is_huge = np.abs(beta) * np.ptp(self.x, axis=0) > 10
        self.unbounded = is_huge & (np.abs(self.inverse @ score) > 0.01 * np.abs(beta))

    def likelihood(self, beta):
        """Its logarithm. Leaves each event's total risk, and the mean terms of those at risk."""
        linear = self.x @ beta + self.offset
        linear = np.maximum(linear - linear.max(), -600)
        self.risk = np.exp(linear)[:, None]
        self.total = self.blend @ self.risk[::-1].cumsum(axis=0)[::-1]
        self.means = self.blend @ (self.risk * self.x)[::-1].cumsum(axis=0)[::-1] / self.total
        return linear[self.event].sum() - np.log(self.total).sum()

    def expected(self, weight=1):
        """How many events each row should have had, with a weight for each event."""
        return self.risk * (self.blend.T @ (weight / self.total)).cumsum(axis=0)

    def information(self, weight=1):
        return self.x.T @ (self.expected(weight) * self.x) - self.means.T @ (weight * self.means)
