from sklearn.base import TransformerMixin
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

inner_folds = KFold(slot[inner_folds], shuffle=True, random_state=SEED)


class LinearScore(TransformerMixin, BaseEstimator):
    """Sums many weak columns into one. No training row's score has seen its own target."""

    def __init__(self, alpha=10):
        self.alpha = alpha

    def fit(self, X, y):
        self.ridge_ = Ridge(self.alpha).fit(X, slot[indicator])
        return self

    def fit_transform(self, X, y):
        scores = cross_val_predict(self.fit(X, y).ridge_, X, slot[indicator], cv=inner_folds)
        return scores.reshape(len(y), -1)

    def transform(self, X):
        return self.ridge_.predict(X).reshape(X.shape[0], -1)
