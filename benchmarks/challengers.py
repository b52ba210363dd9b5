"""The models that portfolio.py tries beside a notebook's own. Needs catboost and xgboost."""

from types import ModuleType, SimpleNamespace

import catboost
import xgboost
from sklearn import ensemble, neural_network
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LassoCV, LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import QuantileTransformer, SplineTransformer


def challengers(book: SimpleNamespace) -> dict[str, BaseEstimator]:
    """`book` holds the notebook's names, as they are after its candidates were compared."""
    is_regression, rows, boosted = not hasattr(book, "CLASSES"), len(book.y), book.boosted
    candidate = book.candidate if is_regression else make_pipeline

    def of(module: ModuleType, family: str) -> type:
        return getattr(module, family + ("Regressor" if is_regression else "Classifier"))

    # As far as the trial went, in longer steps, since these libraries are slower.
    rate = max(0.05, boosted().learning_rate)
    trees = 10 + int(book.TREES * boosted().learning_rate / rate)
    cats = of(catboost, "CatBoost")(
        iterations=2 * trees,
        learning_rate=1.3 * rate,
        rsm=min(1, 15 / len(book.FEATURES)),
        border_count=64,
        thread_count=1,
        verbose=0,
        allow_writing_files=False,
    )
    xgb = of(xgboost, "XGB")(
        n_estimators=trees, learning_rate=rate, subsample=0.8, colsample_bylevel=0.5, n_jobs=1
    )
    grown = {"n_estimators": 200 if rows < 5000 else 40, "min_samples_leaf": 3, "random_state": 0}
    extra = of(ensemble, "ExtraTrees")(**grown, max_features=0.5)
    forest = of(ensemble, "RandomForest")(**grown, max_features=0.33 if is_regression else "sqrt")
    batch = min(256, max(32, rows // 25))
    network = of(neural_network, "MLP")(
        hidden_layer_sizes=(128, 64),
        alpha=(1 if is_regression else 4) * batch / rows,
        batch_size=batch,
        max_iter=max(15, min(100, 1500 * batch // rows)),
        n_iter_no_change=100,
        solver="sgd",
        learning_rate="invscaling",
        learning_rate_init=0.05,
        power_t=0.15,
        random_state=0,
    )
    ranks = QuantileTransformer(n_quantiles=min(50, rows // 12), random_state=0)
    splines = make_union(book.squash, make_pipeline(ranks, SplineTransformer(n_knots=4, degree=2)))
    linear = book.ridge if is_regression else LogisticRegression(C=0.3, max_iter=200)
    cautious = boosted(1.8, max_depth=5, colsample_bynode=0.4, reg_lambda=10)
    at_random = {"extra_trees": True, "num_leaves": 12}
    stacked = getattr(book, "on_linear", lambda trees: trees)
    sloped = stacked(boosted(1.5, **at_random, linear_tree=True, linear_lambda=10))
    waves = RBFSampler(gamma=0.6 / len(book.FEATURES), n_components=600, random_state=0)
    on_waves = book.ridge if is_regression else LogisticRegression(C=5, max_iter=200)
    sparse = LassoCV(cv=3, tol=1e-3)
    found = {
        "CatBoost": candidate(book.encoder(), cats),
        "XGBoost": candidate(book.encoder(), xgb),
        "extra trees": candidate(book.encoder(book.filled), extra),
        "random forest": candidate(book.encoder(book.filled), forest),
        "shallow trees": candidate(book.encoder(), boosted(2, num_leaves=4, colsample_bynode=0.4)),
        "cautious trees": candidate(book.encoder(), cautious),
        "randomised trees": candidate(book.tamed, stacked(boosted(2, **at_random))),
        "sloped trees": candidate(book.tamed, sloped),
        "kernel": candidate(getattr(book, "bent", book.tamed), waves, on_waves),
        "splines": candidate(book.encoder(make_pipeline(book.standard, splines)), linear),
        "two-layer network": candidate(book.tamed, network),
        "lasso or discriminant": candidate(
            book.tamed, sparse if is_regression else LinearDiscriminantAnalysis("lsqr", "auto")
        ),
    }
    return {name: model for name, model in found.items() if name not in book.candidates}
