import warnings

from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning


def quietly(method, *arguments):
    with warnings.catch_warnings():
        # Solvers get a fixed number of passes; cross-validation judges whether that was enough.
        warnings.simplefilter("ignore", ConvergenceWarning)
        # LightGBM 4.6 makes up names for columns that have none, and then misses them.
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        return method(*arguments)


class Candidate(BaseEstimator):
    # %% regression
    """A pipeline that learns a standardised target, and answers within a plausible range."""

    # %% skewed
    def __init__(self, pipeline, log=False):
        self.pipeline, self.log = pipeline, log

    def scaled(self, y):
        return ((np.log(y.clip(self.low_)) if self.log else y) - self.mean_) / self.spread_

    def fit(self, X, y):
        room = 0 if self.log else np.ptp(y) / 2  # undoing a log would magnify a wild guess
        self.low_, self.high_ = max(y.min() - room, y[y > 0].min() / 2), y.max() + room
        learned = np.log(y.clip(self.low_)) if self.log else y
        self.mean_, self.spread_ = learned.mean(), learned.std() or 1
        self.fitted_ = quietly(clone(self.pipeline).fit, X, self.scaled(y))
        return self

    def predict(self, X):
        learned = quietly(self.fitted_.predict, X) * self.spread_ + self.mean_
        return (np.exp(learned.clip(max=700)) if self.log else learned).clip(self.low_, self.high_)

    # %% unskewed
    def __init__(self, pipeline):
        self.pipeline = pipeline

    def fit(self, X, y):
        self.low_ = max(y.min() - np.ptp(y) / 2, 0 if y.min() >= 0 else -np.inf)
        self.high_ = y.max() + np.ptp(y) / 2
        self.mean_, self.spread_ = y.mean(), y.std() or 1
        self.fitted_ = quietly(clone(self.pipeline).fit, X, (y - self.mean_) / self.spread_)
        return self

    def predict(self, X):
        learned = quietly(self.fitted_.predict, X) * self.spread_ + self.mean_
        return learned.clip(self.low_, self.high_)

    # %% classification
    """A pipeline that gives every class a probability, even one that its rows lacked."""

    def __init__(self, pipeline):
        self.pipeline = pipeline

    def fit(self, X, y):
        learner = clone(self.pipeline) if np.ptp(y) else DummyClassifier()
        self.fitted_ = quietly(learner.fit, X, y)
        return self

    def predict(self, X):
        proba = np.full((len(X), len(CLASSES)), 1e-4)
        proba[:, self.fitted_.classes_] += quietly(self.fitted_.predict_proba, X)
        return proba / proba.sum(axis=1, keepdims=True)
