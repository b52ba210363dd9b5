from scipy.special import softmax

TAILS = 6  # degrees of freedom: a t-distribution, unlike a normal one, is not dragged by outliers


def split(points):
    """The numbers, and the marks of the categories' levels."""
    values, is_number = points.to_numpy(), np.array([not level for _, level in points.columns])
    return values[:, is_number], values[:, ~is_number]


class Mixture:
    """Segments with a centre, a shape and a size each, fitted by EM from `labels` (-1 for none)."""

    def __init__(self, points, labels, rounds, trust=None):
        self.columns = points.columns
        x, marks = split(points)
        # %% categories
        owners = pd.Series([name for name, level in self.columns if level])
        self.owners = pd.get_dummies(owners).to_numpy(float)
        # %%
        member = np.equal.outer(np.unique(labels[labels >= 0]), labels).astype(float)
        trust = 1 / (1 + (x**2).sum(axis=1) / TAILS) if trust is None else trust
        for _ in range(rounds):
            self.estimate(x, marks, member, member * trust)
            scores, distances = self.score(x, marks)
            member, trust = softmax(scores, axis=0), (TAILS + x.shape[1]) / (TAILS + distances)
        self.labels, self.fit = scores.argmax(axis=0), np.logaddexp.reduce(scores).mean()
        self.trust = (member * trust).sum(axis=0)

    def estimate(self, x, marks, member, weights):
        """A small segment borrows its shape from the others, of which the widest count less."""
        self.sizes, prior = member.sum(axis=1) + 1e-9, 10 + 3 * x.shape[1]
        self.centres = weights @ x / (weights.sum(axis=1)[:, None] + 1e-9)
        off = (x - self.centres[:, None]) * np.sqrt(weights)[..., None]
        scatter = off.transpose(0, 2, 1) @ off
        widths = scatter.trace(axis1=1, axis2=2) / self.sizes + 1e-9
        usual = np.median(widths[member.argmax(axis=0)])
        shared = np.tensordot(np.minimum(1, 2 * usual / widths), scatter, 1)
        shared = (shared + np.diag(np.diag(shared) * x.shape[1] / len(x) + 1e-4 * len(x))) / len(x)
        self.shapes = (scatter + prior * shared) / (self.sizes + prior)[:, None, None]
        # %% categories
        counts = member @ marks + 2 * marks.mean(axis=0) + 0.01
        self.chances = counts / (counts @ self.owners @ self.owners.T)
        # %%

    def score(self, x, marks, known=slice(None)):
        """The log density of each row in each segment, from the numbers that are `known`."""
        roots = np.linalg.cholesky(self.shapes[:, known][:, :, known])
        off = (x[:, known] - self.centres[:, None, known]) @ np.linalg.inv(roots).transpose(0, 2, 1)
        distances = np.einsum("knd,knd->kn", off, off)
        heights = np.log(self.sizes) - np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        scores = heights[:, None] - (TAILS + off.shape[2]) / 2 * np.log1p(distances / TAILS)
        # %% categories
        scores += np.log(self.chances) @ marks.T
        # %%
        return scores, distances

    def assign(self, points):
        """A row with gaps is placed by the columns that it has."""
        x, marks = split(points[self.columns])
        known, labels = ~np.isnan(x), np.zeros(len(x), int)
        patterns = pd.DataFrame(known).assign(all=0)
        for rows in patterns.groupby(list(patterns)).indices.values():
            labels[rows] = self.score(x[rows], marks[rows], known[rows[0]])[0].argmax(axis=0)
        return labels
