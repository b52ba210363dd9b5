from sklearn.neural_network import MLPClassifier, MLPRegressor


class Network(BaseEstimator):
    """A small neural network whose steps shrink as it learns."""

    def __init__(self, epochs, random_state=SEED):
        self.epochs, self.random_state = epochs, random_state

    def fit(self, X, y):
        # %% regression
        self.net_ = MLPRegressor(hidden_layer_sizes=(96, 48), alpha=500 / len(y))
        # %% classification
        self.net_ = MLPClassifier(hidden_layer_sizes=(96, 48), alpha=1500 / len(y))
        # %%
        self.net_.set_params(batch_size=128, warm_start=True, n_iter_no_change=self.epochs)
        for step, share in [(0.005, 0.6), (0.001, 0.25), (0.0002, 0.15)]:
            self.net_.set_params(learning_rate_init=step, max_iter=max(1, int(share * self.epochs)))
            self.net_.set_params(random_state=self.random_state).fit(X.astype("float32"), y)
        # %% classification
        self.classes_ = self.net_.classes_
        # %%
        return self

    # %% regression
    def predict(self, X):
        return self.net_.predict(X).astype(float)

    # %% classification
    def predict_proba(self, X):
        return self.net_.predict_proba(X)
