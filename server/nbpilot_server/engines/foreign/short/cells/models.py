from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, SplineTransformer, StandardScaler

SCORERS, METRIC = slot[scorers], slot[metric]
labels = [name for name in X if X[name].dtype.kind == "O"]
one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=30, sparse_output=False)
curves = make_pipeline(SimpleImputer(strategy="median"), SplineTransformer(n_knots=4, degree=2))
for_linear = ColumnTransformer([("labels", one_hot, labels)], remainder=curves)
codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
for_trees = ColumnTransformer([("labels", codes, labels)], remainder="passthrough")
trees = {"learning_rate": 0.08, "max_depth": 4, "random_state": SEED}
trees["min_samples_leaf"] = min(20, max(2, len(train) // 20))
# %% regression
linear = make_pipeline(for_linear, RidgeCV(np.logspace(-3, 3, 13)))
boosted = make_pipeline(for_trees, HistGradientBoostingRegressor(max_iter=200, **trees))
models = {"linear": linear, "boosted trees": boosted}
if y[train.index].min() > 0 and y[train.index].skew() > 1:  # Errors then grow with the target.
    models = {
        name: TransformedTargetRegressor(model, func=np.log, inverse_func=np.exp)
        for name, model in models.items()
    }
models |= {"blend": VotingRegressor(list(models.items())), "baseline": DummyRegressor()}
# %% classification
linear = make_pipeline(for_linear, LogisticRegression(max_iter=1000))
boosted = make_pipeline(for_trees, HistGradientBoostingClassifier(**trees))
models = {"linear": linear, "boosted trees": boosted}
blend = VotingClassifier(list(models.items()), voting="soft")
models |= {"blend": blend, "baseline": DummyClassifier()}
# %%

known = X.loc[train.index], y[train.index]
options = {"cv": folds, "scoring": SCORERS[METRIC], "error_score": "raise"}
merit = pd.Series(
    {name: cross_val_score(m, *known, **options).mean() for name, m in models.items()}
)
best = merit.idxmax()
(-merit if SCORERS[METRIC].startswith("neg_") else merit).to_frame(f"{METRIC}, cross-validated")
