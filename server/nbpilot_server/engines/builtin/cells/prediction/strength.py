from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.tree import DecisionTreeRegressor


def explained(column, outcome, leaves=slot[leaves]):
    """The share of the outcome's variance that groups of one column explain, less luck."""
    if pd.api.types.is_numeric_dtype(column) or column.dtype.kind == "M":
        inputs = column.rank().astype(float).to_frame("rank")
    # % if texts
    elif column.name in slot[texts]:
        inputs = HashingVectorizer(norm=None, n_features=2**14).transform(column.fillna(""))
    # % endif
    else:
        inputs = None
    if inputs is None:
        groups = column.factorize()[0]
    else:
        tree = DecisionTreeRegressor(max_leaf_nodes=leaves, random_state=SEED)
        groups = tree.fit(inputs, outcome).apply(inputs)
    spent = len(set(groups)) * (1 if inputs is None else 2)  # a tree also chooses its cuts
    within = (outcome - outcome.groupby(groups).transform("mean")).pow(2).to_numpy().sum()
    if len(outcome) < spent + 3 or not outcome.var().sum():
        return 0.0
    return max(0.0, 1 - within / (len(outcome) - spent) / outcome.var().sum())
