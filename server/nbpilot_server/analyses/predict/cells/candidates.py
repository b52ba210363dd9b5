from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeCV


def boosted(**settings):
    # %% lightgbm
    shared = {"subsample": 0.8, "subsample_freq": 1, "reg_lambda": 1, "learning_rate": slot[rate]}
    repeatable = {"random_state": SEED, "n_jobs": 1, "force_col_wise": True, "verbose": -1}
    return slot[booster](n_estimators=slot[rounds], **shared | settings, **repeatable)
    # %% sklearn
    shared = {"max_features": 0.5, "l2_regularization": 1, "learning_rate": slot[rate]}
    settings |= {"max_iter": slot[rounds], "early_stopping": False, "random_state": SEED}
    return slot[booster](**shared, **settings)
    # %%


# %% ridge
ridge = RidgeCV(alphas=np.logspace(-3, 3, 13))
# %% kernel
nearness = Nystroem(gamma=0.3, n_components=slot[landmarks], random_state=SEED)
# %% forest
forest = {"max_features": 0.4, "min_samples_leaf": 2, "max_leaf_nodes": 400, "random_state": SEED}
# %%
pipelines = slot[pipelines]
# %% logged
on_log_scale = slot[logged]
candidates = {
    name: Candidate(make_pipeline(*steps), log=name in on_log_scale)
    for name, steps in pipelines.items()
}
# %% unlogged
candidates = {name: Candidate(make_pipeline(*steps)) for name, steps in pipelines.items()}
