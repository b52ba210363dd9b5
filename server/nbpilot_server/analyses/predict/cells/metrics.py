from sklearn import metrics

# % if is_regression
METRICS = {
    # % for name in names
    # % if name == "rmse"
    "rmse": metrics.root_mean_squared_error,
    # % elif name == "mae"
    "mae": metrics.mean_absolute_error,
    # % elif name == "r2"
    "r2": metrics.r2_score,
    # % elif name == "mape"
    "mape": lambda actual, predicted: np.mean(
        np.abs(1 - predicted[actual != 0] / actual[actual != 0])
    ),
    # % endif
    # % endfor
}


def row_loss(actual, predicted):
    # % if names[0] == "mae"
    return np.abs(actual - predicted)
    # % elif names[0] == "mape"
    return np.abs(actual - predicted) / np.where(actual == 0, np.inf, np.abs(actual))
    # % else
    return (actual - predicted) ** 2
    # % endif


# % else
# % if is_binary
THRESHOLD = 0.5


def decide(proba):
    return np.where(proba[:, POSITIVE] >= THRESHOLD, POSITIVE, 1 - POSITIVE)


# % else


def decide(proba):
    return proba.argmax(axis=1)


# % endif


def row_loss(actual, proba):
    return -np.log(proba[np.arange(len(actual)), actual])


# % if "roc_auc" in names


def roc_auc(actual, proba):
    # % if is_binary
    return metrics.roc_auc_score(actual == POSITIVE, proba[:, POSITIVE])
    # % else
    """Each class against the rest, from the ranks of its rows; the mean over the classes."""
    own_rank = pd.DataFrame(proba).rank().to_numpy()[np.arange(len(actual)), actual]
    ranks = pd.Series(own_rank).groupby(actual)
    return ((ranks.mean() - (ranks.size() + 1) / 2) / (len(actual) - ranks.size())).mean()
    # % endif


# % endif
# % if "balanced_accuracy" in names


def balanced_accuracy(actual, proba):
    return pd.Series(decide(proba) == actual).groupby(actual).mean().mean()


# % endif
# % if "f1" in names


def on_decisions(metric):
    # % if is_binary
    options = {"pos_label": POSITIVE, "zero_division": 0}
    # % else
    options = {"average": "macro", "zero_division": 0}
    # % endif
    return lambda actual, proba: metric(actual, decide(proba), **options)


# % endif


METRICS = {
    # % for name in names
    # % if name == "log_loss"
    "log_loss": lambda actual, proba: row_loss(actual, proba).mean(),
    # % elif name == "roc_auc"
    "roc_auc": roc_auc,
    # % elif name == "accuracy"
    "accuracy": lambda actual, proba: np.mean(decide(proba) == actual),
    # % elif name == "balanced_accuracy"
    "balanced_accuracy": balanced_accuracy,
    # % elif name == "precision"
    "precision": on_decisions(metrics.precision_score),
    # % elif name == "recall"
    "recall": on_decisions(metrics.recall_score),
    # % elif name == "f1"
    "f1": on_decisions(metrics.f1_score),
    # % endif
    # % endfor
}
# % endif


def measure(actual, predicted):
    return {name: float(metric(actual, predicted)) for name, metric in METRICS.items()}
