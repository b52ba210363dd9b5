from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import BaggingRegressor, StackingClassifier, StackingRegressor
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import (
    LogisticRegression,
    Ridge,
    RidgeClassifier,
    RidgeClassifierCV,
    RidgeCV,
)
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_union
from sklearn.preprocessing import QuantileTransformer

slot[boosters]
# %% ridge
ridge = slot[ridge](alphas=np.logspace(-3, 4, 15))
# %% logistic
logistic = GridSearchCV(
    LogisticRegression(max_iter=200, tol=1e-3),
    {"C": np.logspace(-3, 2, 6)},
    scoring=lambda model, rows, actual: -log_loss(actual, chances(model, rows)),
    cv=KFold(3, shuffle=True, random_state=SEED),
)
# %% bent
ranks = QuantileTransformer(n_quantiles=slot[quantiles], random_state=SEED)
ramps = FunctionTransformer(lambda rank: np.hstack([(6 * rank - k).clip(0, 1) for k in range(6)]))
halve = FunctionTransformer(lambda z: z / 2)  # or the numbers would outweigh the categories
bent = encoder(make_pipeline(standard, make_union(squash, make_pipeline(ranks, ramps)), halve))
# %% waves
waves = RBFSampler(gamma=slot[gamma], n_components=slot[waves], random_state=SEED)
# %% networks
layer = {"hidden_layer_sizes": 24, "activation": "tanh"}
network = MLPRegressor(**layer, alpha=1, solver="lbfgs", max_iter=120)
networks = BaggingRegressor(network, slot[networks], bootstrap=False, random_state=SEED)
# %% floor
not_below_zero = FunctionTransformer(inverse_func=lambda guess: guess.clip(0))
# %% stacked


def on_linear(trees):
    """Hands the trees a linear model's answer too, which sums many weak columns into one."""
    return slot[stack]([("linear", slot[scorer])], trees, cv=inner_folds, passthrough=True)


# %% skewed


def candidate(*steps, log=False):
    in_range = QuantileTransformer(n_quantiles=2, subsample=10**9)  # or exp magnifies a wild guess
    logged = make_pipeline(FunctionTransformer(lambda v: slot[log], np.exp), in_range)
    scale = make_pipeline(logged if log else not_below_zero, StandardScaler())
    return TransformedTargetRegressor(make_pipeline(*steps), transformer=scale, check_inverse=False)


# %% positive


def candidate(*steps):
    scale = make_pipeline(not_below_zero, StandardScaler())
    return TransformedTargetRegressor(make_pipeline(*steps), transformer=scale, check_inverse=False)


# %% signed


def candidate(*steps):
    scale = StandardScaler()
    return TransformedTargetRegressor(make_pipeline(*steps), transformer=scale, check_inverse=False)


# %%
candidates = slot[candidates]
out_of_fold |= cross_validate(candidates)
