from scipy.optimize import minimize
from sklearn.ensemble import VotingClassifier, VotingRegressor

stacked = np.stack(list(out_of_fold.values()), axis=-1)


def blend_loss(shares):
    """Uneven shares are penalised, which keeps them from chasing the noise of the folds."""
    loss = row_loss(y_checked, stacked @ shares / shares.sum()).mean()
    return np.log(loss + 1e-30) + slot[penalty] * shares @ shares / shares.sum() ** 2


# %% unseen_classes
class EveryClass(VotingClassifier):
    """Some classes have no training row. They keep their column, with no chance."""

    def predict_proba(self, X):
        proba = np.zeros((len(X), len(CLASSES)))
        proba[:, self.classes_] = super().predict_proba(X)
        return proba


# %%
best = minimize(blend_loss, [0.1] * len(out_of_fold), bounds=[(1e-9, 1)] * len(out_of_fold)).x
weights = pd.Series(best, list(out_of_fold))[best >= 0.03 * best.sum()]
weights /= weights.sum()
blended = sum(weight * out_of_fold[name] for name, weight in weights.items())

members = [(name, (simple | candidates)[name]) for name in weights.index]
voting = slot[voting](members, slot[settings])
blend = make_pipeline(FunctionTransformer(prepare), voting).fit(train, y)

board = pd.DataFrame({name: measure(y_checked, each) for name, each in out_of_fold.items()}).T
board["weight %"] = 100 * weights.reindex(board.index, fill_value=0)
board.loc["blend"] = measure(y_checked, blended) | {"weight %": 100}
board.sort_values(slot[metric], ascending=slot[ascending]).rename(columns=LABELS)
