# %% lightgbm
import lightgbm as lgb

shared = {"learning_rate": slot[rate], "min_child_samples": slot[leaf], "reg_lambda": 1}
shared |= {"subsample": 0.8, "subsample_freq": 1, "colsample_bytree": slot[share]}
shared |= {"random_state": SEED, "n_jobs": 1, "force_col_wise": True, "verbose": -1}
# %% tuned
trial = shared | slot[trial]
encoded = lgb.Dataset(encoder().fit_transform(X, y), slot[learned])
stop = [lgb.early_stopping(50, verbose=False)]
losses, _ = lgb.cv(trial, encoded, slot[rounds], slot[tried], callbacks=stop).values()
TREES = 10 + len(losses)


def boosted(times=1, **settings):
    return lgb.slot[booster](**shared | {"n_estimators": slot[trees]} | settings)


# %% fixed


def boosted(**settings):
    return lgb.slot[booster](**shared | {"n_estimators": slot[rounds]} | settings)


# %% sklearn
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

shared = {"learning_rate": slot[rate], "max_features": 0.5, "min_samples_leaf": slot[leaf]}
shared |= {"l2_regularization": 1, "early_stopping": False, "random_state": SEED}


def boosted(**settings):
    return slot[booster](**shared | {"max_iter": slot[rounds]} | settings)
