from lightgbm import LGBMClassifier, LGBMRegressor


class Relevance(TransformerMixin, BaseEstimator):
    """Stretches the columns that quick trees find useful, so that distance means more."""

    def fit(self, X, y):
        quick = {"n_estimators": 60, "num_leaves": 12, "colsample_bytree": 0.5, "n_jobs": 1}
        quiet = {"force_col_wise": True, "verbose": -1, "importance_type": "gain"}
        gain = slot[booster](**quick, **quiet).fit(X, y).feature_importances_
        stretch = (gain + 1e-9) ** 0.25 / np.maximum(X.std(axis=0), 0.3)
        self.stretch_ = stretch / (np.sqrt((X * stretch).var(axis=0).sum()) or 1)
        return self

    def transform(self, X):
        return X * self.stretch_
