from sklearn import metrics

# %% binary
THRESHOLD = 0.5


def decide(proba):
    return np.where(proba[:, POSITIVE] >= THRESHOLD, POSITIVE, 1 - POSITIVE)


# %% multiclass


def decide(proba):
    return proba.argmax(axis=1)


# %% classification
def row_loss(actual, proba):
    return -np.log(proba[np.arange(len(actual)), actual])


def log_loss(actual, proba):
    return row_loss(actual, proba).mean()


def accuracy(actual, proba):
    return np.mean(decide(proba) == actual)


# %% binary_roc_auc
def roc_auc(actual, proba):
    return metrics.roc_auc_score(actual == POSITIVE, proba[:, POSITIVE])


# %% multiclass_roc_auc
def roc_auc(actual, proba):
    """Each class against the rest, from the ranks of its rows; the mean over the classes."""
    own_rank = pd.DataFrame(proba).rank().to_numpy()[np.arange(len(actual)), actual]
    ranks = pd.Series(own_rank).groupby(actual)
    return ((ranks.mean() - (ranks.size() + 1) / 2) / (len(actual) - ranks.size())).mean()


# %% balanced_accuracy
def balanced_accuracy(actual, proba):
    return pd.Series(decide(proba) == actual).groupby(actual).mean().mean()


# %% f1
def on_decisions(metric):
    options = slot[options]
    return lambda actual, proba: metric(actual, decide(proba), **options)


# %% squared


def row_loss(actual, predicted):
    return (actual - predicted) ** 2


# %% absolute


def row_loss(actual, predicted):
    return np.abs(actual - predicted)


# %% relative


def row_loss(actual, predicted):
    return np.abs(actual - predicted) / np.where(actual == 0, np.inf, np.abs(actual))


# %% mape
def mape(actual, predicted):
    return np.mean(np.abs(1 - predicted[actual != 0] / actual[actual != 0]))


# %%
METRICS = slot[functions]


def measure(actual, predicted):
    return {name: float(metric(actual, predicted)) for name, metric in METRICS.items()}
