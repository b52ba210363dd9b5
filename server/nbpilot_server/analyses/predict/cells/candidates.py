from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier, RidgeCV
from sklearn.pipeline import make_union
from sklearn.preprocessing import QuantileTransformer, SplineTransformer

slot[parts]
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
