from scipy.optimize import minimize
from sklearn.ensemble import VotingClassifier, VotingRegressor

stacked = np.stack([out_of_fold[name] for name in candidates], axis=-1)


def blend_loss(shares):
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
best = minimize(blend_loss, [0.1] * len(candidates), bounds=[(1e-9, 1)] * len(candidates)).x
weights = pd.Series(best, list(candidates))[best >= 0.03 * best.sum()]
weights /= weights.sum()
blended = sum(weight * out_of_fold[name] for name, weight in weights.items())

members = [(name, candidates[name]) for name in weights.index]
voting = slot[voting](members, slot[settings])
blend = make_pipeline(FunctionTransformer(prepare), voting).fit(train, y)

board = pd.DataFrame({name: measure(y_checked, each) for name, each in out_of_fold.items()}).T
board["weight %"] = 100 * weights.reindex(board.index, fill_value=0)
board.loc["blend"] = measure(y_checked, blended) | {"weight %": 100}
board.sort_values(slot[metric], ascending=slot[ascending]).rename(columns=LABELS)
