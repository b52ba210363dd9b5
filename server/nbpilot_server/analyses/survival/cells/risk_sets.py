from scipy import sparse


class RiskSets:
    """Running sums over the rows that are still at risk at each event. statsmodels gives none."""

    def __init__(self, Z, event):
        self.order = np.lexsort((~event, followed["time"]))
        self.z, self.time, self.event = (
            each.to_numpy()[self.order] for each in (Z, followed["time"], event)
        )
        # Efron's rule: tied events each see a blend of the rows at risk before and after them all.
        moments = self.time[self.event]
        before = np.searchsorted(self.time, moments)
        tied = np.searchsorted(moments, moments, "right") - np.searchsorted(moments, moments)
        gone, each = (np.flatnonzero(self.event) - before) / tied, np.arange(len(moments))
        entries = np.r_[1 - gone, gone], (np.r_[each, each], np.r_[before, before + tied])
        self.blend = sparse.csr_array(entries, shape=(len(moments), len(Z) + 1))[:, :-1]

    def weigh(self, linear):
        """Gives each row the risk exp(`linear`), and returns the log partial likelihood."""
        linear = np.maximum(linear.to_numpy()[self.order] - linear.max(), -600)
        self.risk = np.exp(linear)[:, None]
        self.total = self.blend @ self.risk[::-1].cumsum(axis=0)[::-1]
        self.means = self.blend @ (self.risk * self.z)[::-1].cumsum(axis=0)[::-1] / self.total
        self.residuals = self.z[self.event] - self.means  # Schoenfeld's
        return linear[self.event].sum() - np.log(self.total).sum()

    def expected(self, weight=1):
        """How many events each row should have had, with a weight for each event."""
        return self.risk * (self.blend.T @ (weight / self.total)).cumsum(axis=0)

    def information(self, weight=1):
        return self.z.T @ (self.expected(weight) * self.z) - self.means.T @ (weight * self.means)
